// Bytes that are not UTF-8, such as Latin-1's accents, reach the model as U+FFFD. When it retypes them in a line that
// it changes, the bytes must come back. Bytes are held here as "latin1" strings, one character each.
import { isUtf8 } from "node:buffer";
import type { Splice } from "../shared/numbered.ts";
import type { TextFile } from "./text-file.ts";

const UNKNOWN = "\ufffd";
// UTF-8 decoding starts afresh at every ASCII byte, so these cut bytes and their decoded text at the same places.
const WORD = /[\w\x80-\uffff]+/g;
const NON_ASCII = /[\x80-\uffff]+/g;

const decode = (bytes: string) => Buffer.from(bytes, "latin1").toString();
const encode = (text: string) => Buffer.from(text).toString("latin1");
const unindented = (line: string) => line.replace(/^[ \t]+/, "");

/** For each piece of text that has U+FFFD, the bytes that it stood for, line by line. */
type Origins = Map<string, string[][]>;

function originsIn(file: TextFile, splices: Splice[], pieces: (line: string) => string[]): Origins {
	const origins: Origins = new Map();
	for (const { start, removed } of splices) {
		for (let line = start; line < start + removed; line++) {
			for (const [text, bytes] of Map.groupBy(pieces(file.line(line, "latin1")), decode)) {
				if (!text.includes(UNKNOWN)) continue;
				if (!origins.has(text)) origins.set(text, []);
				origins.get(text)?.push(bytes);
			}
		}
	}
	return origins;
}

function soleOrigin(origins: Origins, text: string): string | undefined {
	const spellings = new Set(origins.get(text)?.flat());
	return spellings.size === 1 ? [...spellings][0] : undefined;
}

/** Makes, for each of `splices`, the function that turns one of its new lines into bytes. */
export function lineEncoder(file: TextFile, splices: Splice[]): (splice: Splice) => (line: string) => Buffer {
	const retyped = splices.some(({ lines }) => lines.some((line) => line.includes(UNKNOWN)));
	if (!retyped || isUtf8(file.bytes)) return () => (line) => Buffer.from(line);
	const wordsOf = (line: string): string[] => line.match(WORD) ?? [];
	const allWords = originsIn(file, splices, wordsOf);
	const allLines = originsIn(file, splices, (line) => [unindented(line)]);

	return (splice) => {
		const words = originsIn(file, [splice], wordsOf);
		const runs = originsIn(file, [splice], (line) => line.match(NON_ASCII) ?? []);
		return (line) => {
			const text = unindented(line);
			const moved = soleOrigin(allLines, text);
			if (moved) return Buffer.from(line.slice(0, -text.length) + moved, "latin1");
			const typed = Map.groupBy(wordsOf(line), (word) => word);
			const seen = new Map<string, number>();
			const restore = (word: string): string => {
				if (!word.includes(UNKNOWN)) return encode(word);
				const nth = seen.get(word) ?? 0;
				seen.set(word, nth + 1);
				// Words that look alike are told apart by their order, when they all come from one line and are all there.
				const [inOneLine, ...inOthers] = words.get(word) ?? [];
				const inOrder = !inOthers.length && inOneLine?.length === typed.get(word)?.length && inOneLine?.[nth];
				return (
					inOrder ||
					(soleOrigin(words, word) ?? soleOrigin(allWords, word)) ||
					word.replace(NON_ASCII, (run) =>
						run.includes(UNKNOWN) ? (soleOrigin(runs, run) ?? refuse(word)) : encode(run),
					)
				);
			};
			return Buffer.from(line.replace(WORD, restore), "latin1");
		};
	};
}

function refuse(word: string): never {
	throw new Error(
		`it is not UTF-8, and the bytes behind ${UNKNOWN} in "${word}" are unclear. Change one such line per call, and keep those words as they are`,
	);
}

/** A note for the model when it has put UTF-8 characters into a file that is in some other encoding. */
export function encodingNote(file: TextFile, splices: Splice[]): string {
	const added = splices.some(({ lines }) => lines.some((line) => /[\x80-\ufffc]/.test(line)));
	return added && !isUtf8(file.bytes) ? " The file is not UTF-8, but new non-ASCII text was written as UTF-8." : "";
}
