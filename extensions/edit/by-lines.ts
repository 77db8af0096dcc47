import { DEFAULT_MAX_LINES } from "@earendil-works/pi-coding-agent";
import type { Session } from "../shared/branch.ts";
import { type Edit, formatRange, LINE_PREFIX, type LineRange, type Splice } from "../shared/numbered.ts";
import { bestStarts } from "./locate.ts";
import { changesInThisBatch, recallLines } from "./shown.ts";
import type { TextFile } from "./text-file.ts";
import { Mismatch } from "./view.ts";

const CONTEXT_LINES = 5;

const isFrom = (line: number | undefined, least: number): line is number =>
	line !== undefined && Number.isInteger(line) && line >= least;

/** An insertion comes before a replacement that starts at the same line. */
export const byPosition = (one: Splice, other: Splice): number =>
	one.start - other.start || one.removed - other.removed;

function toSplice({ start, end = start, after, newText }: Edit, file: TextFile): Splice {
	const lines = newText === "" ? [] : file.withLineFeeds(newText).replace(/\n$/, "").split("\n");
	if (isFrom(after, 0) && end === undefined) {
		// There is nothing to delete, so empty text can only mean an empty line.
		return { start: after + 1, removed: 0, lines: lines.length ? lines : [""] };
	}
	if (after === undefined && isFrom(start, 1) && isFrom(end, start)) return { start, removed: end - start + 1, lines };
	const got = JSON.stringify({ start, end, after });
	throw new Error(`each edit needs one of: start and end (1 ≤ start ≤ end), after (0 or more), or oldText. Got ${got}`);
}

/** The lines that a splice relies on: those it replaces, or the one that it goes below. */
const reach = ({ start, removed }: Splice): LineRange => [
	removed ? start : Math.max(1, start - 1),
	start + removed - 1,
];

const withContext = ([first, last]: LineRange): LineRange => [Math.max(1, first - CONTEXT_LINES), last + CONTEXT_LINES];

const numbersIn = ([first, last]: LineRange) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** `splices` renumbered for the text after `earlier`, unless one of those touched the same lines. */
function renumber(splices: Splice[], earlier: Splice[]): Splice[] | undefined {
	const overlap = (one: Splice, other: Splice) =>
		one.start < other.start + other.removed && other.start < one.start + one.removed;
	if (splices.some((splice) => earlier.some((other) => overlap(splice, other)))) return undefined;
	return splices.map((splice) => {
		const above = earlier.filter(({ start, removed }) => start + removed <= splice.start);
		return {
			...splice,
			start: above.reduce((line, { lines, removed }) => line + lines.length - removed, splice.start),
		};
	});
}

/** Where the lines that the model meant, under an older tag, stand now. */
async function whereTheyWent(file: TextFile, splices: Splice[], tag: string, session?: Session): Promise<LineRange[]> {
	const ranges = splices
		.map((splice) => withContext(reach(splice)))
		.map(([first, last]): LineRange => [first, Math.min(last, first + DEFAULT_MAX_LINES)]);
	const seen = session && recallLines(session, tag, new Set(ranges.flatMap(numbersIn)));
	const blocks = ranges.map((range) => ({ near: range[0], lines: numbersIn(range).map((line) => seen?.get(line)) }));
	const starts = await bestStarts(file, blocks);
	return ranges.map(([first, last], index) => {
		const start = starts[index] ?? Math.min(first, file.lineCount - (last - first));
		return [start, start + last - first];
	});
}

function refuseCopiedNumbers(file: TextFile, { start, lines }: Splice): void {
	const copied = lines.length > 0 && lines.every((line) => LINE_PREFIX.test(line)) && lines[0]?.startsWith(`${start}|`);
	const isData = [start - 1, start].some((line) => line > 0 && LINE_PREFIX.test(file.line(line)));
	if (copied && !isData) throw new Error(`newText starts with the line number "${start}|". Send the text alone`);
}

/** The splices for edits by line number. With no `session`, as for a script, any line counts as shown. */
export async function spliceByLines(file: TextFile, edits: Edit[], tag = "", session?: Session): Promise<Splice[]> {
	const asked = edits.map((edit) => toSplice(edit, file));
	if (!asked.length) return [];
	const earlier = tag === file.tag ? [] : session && changesInThisBatch(session, tag, file.tag);
	let splices = earlier && asked;
	for (const revision of earlier ?? []) splices &&= renumber(splices, revision.splices);
	if (!splices) {
		const cause = tag
			? `tag ${tag} is stale: the file has changed, and lines may have moved`
			: "line numbers need the file's tag";
		throw new Mismatch(cause, await whereTheyWent(file, asked, tag, session));
	}

	const ranges = splices.map(reach);
	const beyond = ranges.find(([, last]) => last > file.lineCount);
	if (beyond) {
		const nearEnd = ranges.map(([first, last]) => withContext([Math.min(first, file.lineCount), last]));
		throw new Mismatch(`it has no line ${beyond[1]}: the last is ${file.lineCount}`, nearEnd);
	}
	const inOrder = splices.toSorted(byPosition);
	refuseOverlap(inOrder);
	if (session) {
		const seen = recallLines(session, file.tag, new Set(ranges.flatMap(numbersIn)));
		const unseen = ranges
			.map((range) => numbersIn(range).filter((line) => !seen.has(line)))
			.filter((lines) => lines.length);
		const gaps = unseen.map((lines): LineRange => [lines[0] ?? 0, lines.at(-1) ?? 0]);
		if (gaps[0]) throw new Mismatch(`you have not been shown line ${formatRange(...gaps[0])}`, gaps.map(withContext));
	}
	for (const splice of splices) refuseCopiedNumbers(file, splice);
	return inOrder;
}

export function refuseOverlap(inOrder: Splice[]): void {
	for (const [index, { start }] of inOrder.entries()) {
		const above = inOrder[index - 1];
		if (above && start < above.start + above.removed) throw new Error(`two edits overlap at line ${start}. Merge them`);
	}
}
