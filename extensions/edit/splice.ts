import { diffArrays } from "diff";
import type { Splice } from "../shared/numbered.ts";
import { lineEncoder } from "./foreign-bytes.ts";
import type { TextFile } from "./text-file.ts";

/** Aligning takes time by the square of this. Past it, a block counts as rewritten. */
const MAX_ALIGNED_CHANGES = 400;

export const lineCountAfter = ({ lineCount }: Pick<TextFile, "lineCount">, splices: Splice[]): number =>
	splices.reduce((total, { lines, removed }) => total + lines.length - removed, lineCount);

/** The splices that turn `old`, which begins at line `start`, into `lines`. A line in both is left alone. */
export function narrow(start: number, old: string[], lines: string[]): Splice[] {
	const parts = diffArrays(old, lines, { maxEditLength: MAX_ALIGNED_CHANGES });
	if (!parts) return [{ start, removed: old.length, lines }];
	const splices: Splice[] = [];
	let line = start;
	let open: Splice | undefined;
	for (const { added, removed, value } of parts) {
		if (added || removed) {
			if (!open) {
				open = { start: line, removed: 0, lines: [] };
				splices.push(open);
			}
			if (added) open.lines = open.lines.concat(value);
			else open.removed += value.length;
		} else open = undefined;
		if (!added) line += value.length;
	}
	return splices;
}

/**
 * The file's bytes after `splices`, which are in order. New lines end as those they replace or follow do, and a file
 * with no final newline stays so unless `lacksFinalNewline` says otherwise.
 */
export function applySplices(file: TextFile, splices: Splice[], lacksFinalNewline = file.lacksFinalNewline): Buffer {
	const endingAt = (line: number) => file.ending(line) || file.ending(line - 1) || file.ending(1) || "\n";
	const encoderFor = lineEncoder(file, splices);
	const pieces = [file.bytes.subarray(0, file.offset(1))];
	// Every line is written with an ending; the last one's is then taken back, unless the line would go with it.
	let optionalEnding = "";
	let next = 1;
	const keepUpTo = (end: number) => {
		if (end <= next) return;
		pieces.push(file.bytes.subarray(file.offset(next), file.offset(end)));
		if (!file.ending(end - 1)) pieces.push(Buffer.from(endingAt(end - 1)));
		optionalEnding = file.line(end - 1) && endingAt(end - 1);
	};
	for (const splice of splices) {
		const { start, removed, lines } = splice;
		keepUpTo(start);
		const encode = encoderFor(splice);
		for (const [index, line] of lines.entries()) {
			const ending = endingAt(start + Math.min(index, removed - 1));
			pieces.push(encode(line), Buffer.from(ending));
			optionalEnding = line && ending;
		}
		next = start + removed;
	}
	keepUpTo(file.lineCount + 1);
	const bytes = Buffer.concat(pieces);
	return lacksFinalNewline ? bytes.subarray(0, bytes.length - optionalEnding.length) : bytes;
}
