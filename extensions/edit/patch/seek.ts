import { once } from "../../shared/capability.ts";
import { pause } from "../../shared/pacer.ts";
import { loosely } from "../locate.ts";
import type { Revised } from "./revised.ts";

/** The ways to compare lines, strictest first. */
const FORMS = [(line: string) => line, (line: string) => line.trimEnd(), (line: string) => line.trim(), loosely];

/** Codes as a string of two characters each, so that a run of lines is found by one string search. */
const spell = (codes: Int32Array) => Buffer.from(codes.buffer).toString("utf16le");

/** Gives equal codes to those of the wanted lines that `form` makes equal. */
function coderFor(wanted: string[], form: (line: string) => string): (text: string) => number {
	const ids = new Map(wanted.map((text, index) => [form(text), index + 1]));
	return (text) => {
		const id = ids.get(form(text)) ?? 0;
		// Only the second character of a code has its top bit set, which keeps matches aligned.
		return (id & 0x7fff) | (((id >> 15) | 0x8000) << 16);
	};
}

/** Finds the first place, from a line on, where some of the wanted lines stand. A looser form costs one more pass. */
export function lineSeeker(file: Revised, wanted: string[]) {
	const columns = FORMS.map((form) => once(() => file.column(coderFor(wanted, form))));
	const spellings = new WeakMap<Int32Array, string>();
	return async (lines: string[], from: number, atEnd = false): Promise<number | undefined> => {
		const first = atEnd ? Math.max(from, file.lineCount - lines.length + 1) : from;
		for (const column of columns) {
			const { codes, codeOf } = await column();
			const spelled = spellings.get(codes) ?? spell(codes);
			spellings.set(codes, spelled);
			const index = spelled.indexOf(spell(Int32Array.from(lines, codeOf)), 2 * (first - 1));
			if (index !== -1) return index / 2 + 1;
			await pause();
		}
		return undefined;
	};
}

const asWholeWords = (anchors: string[]) =>
	new RegExp(`(?<!\\w)(?:${anchors.map((anchor) => anchor.trim().replace(/[^\w\s]/g, "\\$&")).join("|")})(?!\\w)`);

/** Models often give only the start of the line in an anchor, such as `def parse`. One pass serves all the anchors. */
export function partSeeker(file: Revised, anchors: string[]) {
	const candidates = once(() => {
		const any = asWholeWords([...new Set(anchors)]);
		return file.column((text) => Number(any.test(text)));
	});
	return async (anchor: string, from: number): Promise<number | undefined> => {
		const [{ codes }, part] = [await candidates(), asWholeWords([anchor])];
		for (let index = codes.indexOf(1, from - 1); index !== -1; index = codes.indexOf(1, index + 1)) {
			if (part.test(file.line(index + 1))) return index + 1;
		}
		return undefined;
	};
}
