// How text is cut into words, the same way for the index and for a query.

/** A run that can be one identifier or word. `partsOf` drops the punctuation that this lets through. */
const LETTER = String.raw`[\w\u00aa-\u1fff\u3040-\ud7ff]`;
const WORD = new RegExp(`${LETTER}+`, "g");
/** To SQLite, a word goes on through any character outside ASCII, even a dash or a quotation mark. */
const PLAIN = String.raw`(?<![\x80-\uffff])(?:[A-Z]?[a-z]+\d*|[A-Z]+\d*|0x[\da-fA-F]+|\d+)(?![\w\x80-\uffff])`;
const NOT_PLAIN = new RegExp(`(?<!${LETTER})(?!${PLAIN})${LETTER}+`, "g");
// Scripts that are written without spaces count a character as a part.
const PART =
	/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|\p{Lu}?[\p{Ll}\p{M}]+\d*|\p{Lu}+\d*(?!\p{Ll})|\d+|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{M}])+/gu;
const LONGEST_TOKEN = 64;
const MOST_REMEMBERED = 200_000;

export const wordsIn = (text: string): string[] => [...new Set(text.match(WORD))];

/** `parseHTTPDate` and `parse_http_date` are both parse, http, date. */
export const partsOf = (word: string): string[] => word.match(PART)?.map((part) => part.toLowerCase()) ?? [];

const pairsOf = (parts: string[]) => parts.slice(1).map((part, index) => parts[index] + part);

const remembered = new Map<string, string>();

function tokensOf(word: string): string {
	const parts = partsOf(word);
	const whole = parts.length > 2 && word.length <= LONGEST_TOKEN ? parts.join("") : "";
	const tokens = `${parts.join(" ")} ${pairsOf(parts).join(" ")} ${whole}`;
	if (remembered.size > MOST_REMEMBERED) remembered.clear();
	// A copy, since a slice of a string keeps all of that string alive.
	remembered.set(Buffer.from(word).toString(), tokens);
	return tokens;
}

/**
 * What the full-text table gets for a file. SQLite cuts the text itself into plain words, far faster than could be
 * done here. Each other word adds its parts, each two parts that follow each other, and all of them joined.
 */
export const tokensIn = (text: string): string =>
	`${text} ${[...new Set(text.match(NOT_PLAIN))].map((word) => remembered.get(word) ?? tokensOf(word)).join(" ")}`;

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
