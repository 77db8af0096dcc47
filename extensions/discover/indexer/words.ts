// How text is cut into words, the same way for the index and for a query.

/** A run that can be one identifier or word. `partsOf` drops the punctuation that this lets through. */
const WORD = /[\w\u00aa-\u1fff\u3040-\ud7ff]+/g;
// Scripts that are written without spaces count a character as a part.
const PART =
	/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|\p{Lu}?[\p{Ll}\p{M}]+\d*|\p{Lu}+\d*(?!\p{Ll})|\d+|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}])+/gu;
/** The same for ASCII, and much quicker. */
const ASCII_PART = /[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])|\d+/g;
const LONGEST_TOKEN = 64;

export const wordsIn = (text: string): string[] => [...new Set(text.match(WORD))];

/** `parseHTTPDate` and `parse_http_date` are both parse, http, date. */
export const partsOf = (word: string): string[] => word.match(PART)?.map((part) => part.toLowerCase()) ?? [];

const pairsOf = (parts: string[]) => parts.slice(1).map((part, index) => parts[index] + part);

function tokensOf(word: string): string {
	// SQLite puts ASCII in lower case itself.
	const parts = /\W/.test(word) ? partsOf(word) : (word.match(ASCII_PART) ?? []);
	let tokens = parts.length > 2 && word.length <= LONGEST_TOKEN ? parts.join("") : "";
	for (const [index, part] of parts.entries()) tokens += index > 0 ? ` ${part} ${parts[index - 1]}${part}` : ` ${part}`;
	return tokens;
}

const IS_LETTER = new Uint8Array(0x10000);
const EVERY_UNIT = Buffer.from(new Uint16Array(0x10000).map((_, code) => code).buffer).toString("utf16le");
for (const { 0: run, index } of EVERY_UNIT.matchAll(WORD)) IS_LETTER.fill(1, index, index + run.length);
/** By a word's hash, where in the text it was last seen. */
const seenAt = new Int32Array(1 << 14);

/** `wordsIn` for a whole file, at several times the speed: a word that was seen is not made into a string again. */
export function mostlyDistinctWords(text: string): string[] {
	const words: string[] = [];
	seenAt.fill(-1);
	for (let at = 0; at < text.length; at++) {
		const start = at;
		let hash = 0;
		for (; at < text.length && IS_LETTER[text.charCodeAt(at)]; at++) hash = (hash * 33 + text.charCodeAt(at)) & 0x3fff;
		if (at === start) continue;
		const earlier = seenAt[hash] ?? -1;
		let same = 0;
		if (earlier >= 0)
			while (start + same < at && text.charCodeAt(earlier + same) === text.charCodeAt(start + same)) same++;
		if (start + same === at && !IS_LETTER[text.charCodeAt(earlier + same)]) continue;
		seenAt[hash] = start;
		words.push(text.slice(start, at));
	}
	return words;
}

/** Its own only token, once SQLite has put it in lower case. */
const PLAIN = /^(?:[A-Z]?[a-z]+\d*|[A-Z]+\d*|0x[\da-fA-F]+|\d+)$/;

/** What the full-text table gets for a file: each word whole, its parts, and each two parts that follow each other. */
export const tokensIn = (text: string): string =>
	mostlyDistinctWords(text)
		.map((word) => (PLAIN.test(word) ? word : tokensOf(word)))
		.join(" ");

// Parts are letters and digits only, so nothing of a query is ever FTS syntax.
const quoted = (token: string) => `"${token}"`;

/** The FTS query for files that have these parts in a row, alone or inside a longer name. */
export const matchWord = (parts: string[]): string =>
	parts.length > 2
		? `(${quoted(parts.join(""))} OR ${pairsOf(parts).map(quoted).join(" AND ")})`
		: quoted(parts.join(""));

export const matchPrefix = (part: string): string => `${quoted(part)}*`;

/** The source of a pattern for the same in a line, to be used without regard to case. */
export const wordPattern = (parts: string[]): string => parts.join("_*");

export const escapePattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
