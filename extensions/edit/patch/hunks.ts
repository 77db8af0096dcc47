import { setImmediate } from "node:timers/promises";
import { once } from "../../shared/capability.ts";
import type { Splice } from "../../shared/numbered.ts";
import { eachLine, loosely, nearestLines } from "../locate.ts";
import { narrow } from "../splice.ts";
import { LINES_PER_SLICE, type TextFile } from "../text-file.ts";
import { excerpt } from "../view.ts";
import type { Hunk } from "./parse.ts";

/** The ways to compare lines, strictest first. */
const FORMS = [(line: string) => line, (line: string) => line.trimEnd(), (line: string) => line.trim(), loosely];

const oldLines = (rows: Hunk["rows"]) => rows.flatMap(({ sign, text }) => (sign === "+" ? [] : text));

/**
 * The file as a string with two characters for each line, equal where `form` makes wanted lines equal, so that a run
 * of lines is found by one string search. Only a second character has its top bit set, which keeps matches aligned.
 */
async function spellLines(file: TextFile, wanted: string[], form: (line: string) => string) {
	const ids = new Map(wanted.map((text, index) => [form(text), index + 1]));
	const put = (codes: Buffer, text: string, index: number) => {
		const id = ids.get(form(text)) ?? 0;
		codes.writeUInt16LE(id & 0x7fff, 4 * index);
		codes.writeUInt16LE((id >> 15) | 0x8000, 4 * index + 2);
	};
	const fileCodes = Buffer.alloc(4 * file.lineCount);
	await eachLine(file, (text, line) => put(fileCodes, text, line - 1));
	const spell = (lines: string[]) => {
		const codes = Buffer.alloc(4 * lines.length);
		for (const [index, text] of lines.entries()) put(codes, text, index);
		return codes.toString("utf16le");
	};
	return { spelled: fileCodes.toString("utf16le"), spell };
}

/** Finds the first place, from a line on, where lines of these hunks stand. A looser form costs one more pass. */
function seeker(file: TextFile, hunks: Hunk[]) {
	const wanted = hunks.flatMap(({ anchors, rows }) => [...anchors, ...oldLines(rows)]);
	const spellings = FORMS.map((form) => once(() => spellLines(file, wanted, form)));
	return async (lines: string[], from: number, atEnd = false): Promise<number | undefined> => {
		const first = atEnd ? Math.max(from, file.lineCount - lines.length + 1) : from;
		for (const spelling of spellings) {
			const { spelled, spell } = await spelling();
			const index = spelled.indexOf(spell(lines), 2 * (first - 1));
			if (index !== -1) return index / 2 + 1;
			await setImmediate();
		}
		return undefined;
	};
}

/** Models often give only the start of the line in an anchor, such as `def parse`. */
async function seekPart(file: TextFile, anchor: string, from: number): Promise<number | undefined> {
	const part = new RegExp(`(?<!\\w)${anchor.trim().replace(/[^\w\s]/g, "\\$&")}(?!\\w)`);
	for (let line = from; line <= file.lineCount; line++) {
		if (part.test(file.line(line))) return line;
		if (line % LINES_PER_SLICE === 0) await setImmediate();
	}
	return undefined;
}

/** Context lines stay as the file has them, however they were typed. */
function splicesOf(rows: Hunk["rows"], start: number): Splice[] {
	const blocks = [{ start, old: [] as string[], lines: [] as string[] }];
	let line = start;
	for (const { sign, text } of rows) {
		if (sign !== "+") line++;
		if (sign === " ") blocks.push({ start: line, old: [], lines: [] });
		else blocks.at(-1)?.[sign === "-" ? "old" : "lines"].push(text);
	}
	return blocks.flatMap(({ start, old, lines }) => (old.length || lines.length ? narrow(start, old, lines) : []));
}

/** Places each hunk at the first match below the one before it. */
export async function spliceHunks(file: TextFile, hunks: Hunk[]): Promise<Splice[]> {
	const seek = seeker(file, hunks);
	const splices: Splice[][] = [];
	// The first line that no hunk has changed or passed.
	let free = 1;
	for (const [index, { anchors, rows, atEnd }] of hunks.entries()) {
		let from = free;
		const notFound = async (what: string, lines: string[]) => {
			const where = atEnd ? " at the end of the file" : from > 1 ? ` below line ${from - 1}` : "";
			const { text } = excerpt(file, [await nearestLines(file, lines, from)]);
			return new HunkError(`hunk ${index + 1}: ${what} not found${where}`, text);
		};
		for (const [depth, anchor] of anchors.entries()) {
			// Two hunks in one class or function may both name it.
			const repeated = hunks[index - 1]?.anchors[depth] === anchor;
			const line = (await seek([anchor], from)) ?? (repeated ? from - 1 : await seekPart(file, anchor, from));
			if (line === undefined) throw await notFound(`"@@ ${anchor}" was`, [anchor]);
			from = line + 1;
		}

		const old = oldLines(rows);
		let start: number | undefined;
		if (!old.length) start = anchors.length && !atEnd ? from : file.lineCount + 1;
		// The anchor may be given again as the first line of context.
		start ??= (await seek(old, from, atEnd)) ?? (from > free ? await seek(old, from - 1, atEnd) : undefined);
		// An empty last line of context may only stand for the final newline, or set the next hunk apart.
		const endsEmpty = old.length > 1 && rows.at(-1)?.sign === " " && old.at(-1) === "";
		if (endsEmpty) start ??= await seek(old.slice(0, -1), from, atEnd);
		if (start === undefined) throw await notFound("its context and removed lines were", old);
		splices.push(splicesOf(rows, start));
		free = Math.min(start + old.length - (endsEmpty ? 1 : 0), file.lineCount + 1);
	}
	return splices.flat();
}

/** A hunk that does not fit, with the numbered lines most like it. */
export class HunkError extends Error {
	readonly nearest: string;

	constructor(message: string, nearest: string) {
		super(message);
		this.nearest = nearest;
	}
}
