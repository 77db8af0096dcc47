import type { Splice } from "../../shared/numbered.ts";
import { pause } from "../../shared/pacer.ts";
import { nearestLines } from "../locate.ts";
import { applySplices, narrow } from "../splice.ts";
import { TextFile } from "../text-file.ts";
import { excerpt } from "../view.ts";
import type { Hunk } from "./parse.ts";
import { Revised } from "./revised.ts";
import { lineSeeker, partSeeker } from "./seek.ts";

const oldLines = (rows: Hunk["rows"]) => rows.flatMap(({ sign, text }) => (sign === "+" ? [] : text));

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

/**
 * Places each hunk at the first match below the one before it. Each section starts from the top again, of the text
 * that the sections before it leave.
 */
export async function spliceHunks(original: TextFile, sections: Hunk[][]): Promise<Splice[]> {
	const file = new Revised(original);
	const allHunks = sections.flat();
	const allAnchors = allHunks.flatMap(({ anchors }) => anchors);
	const seek = lineSeeker(file, [...allAnchors, ...allHunks.flatMap(({ rows }) => oldLines(rows))]);
	const seekPart = partSeeker(file, allAnchors);

	async function notFound(hunk: Hunk, what: string, lines: string[], from: number) {
		const where = hunk.atEnd ? " at the end of the file" : from > 1 ? ` below line ${from - 1}` : "";
		const current = await TextFile.from(applySplices(original, file.splices()));
		const { text } = excerpt(current, [await nearestLines(current, lines, from)]);
		return new HunkError(`hunk ${allHunks.indexOf(hunk) + 1}: ${what} not found${where}`, text);
	}

	/** Where a hunk's old lines start and end. `free` is the first line that no hunk has changed or passed. */
	async function place(hunk: Hunk, previous: Hunk | undefined, free: number): Promise<[start: number, end: number]> {
		const { anchors, rows, atEnd } = hunk;
		let from = free;
		for (const [depth, anchor] of anchors.entries()) {
			// Two hunks in one class or function may both name it.
			const repeated = previous?.anchors[depth] === anchor;
			const line = (await seek([anchor], from)) ?? (repeated ? from - 1 : await seekPart(anchor, from));
			if (line === undefined) throw await notFound(hunk, `"@@ ${anchor}" was`, [anchor], from);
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
		if (start === undefined) throw await notFound(hunk, "its context and removed lines were", old, from);
		return [start, Math.min(start + old.length - (endsEmpty ? 1 : 0), file.lineCount + 1)];
	}

	for (const hunks of sections) {
		const splices: Splice[][] = [];
		let free = 1;
		for (const [index, hunk] of hunks.entries()) {
			const [start, end] = await place(hunk, hunks[index - 1], free);
			splices.push(splicesOf(hunk.rows, start));
			free = end;
		}
		file.apply(splices.flat());
		await pause();
	}
	return file.splices();
}

/** A hunk that does not fit, with the numbered lines most like it. */
export class HunkError extends Error {
	readonly nearest: string;

	constructor(message: string, nearest: string) {
		super(message);
		this.nearest = nearest;
	}
}
