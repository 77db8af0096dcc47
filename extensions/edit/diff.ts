// Diffs are drawn from the splices, so that their cost follows the size of the change and not of the file.
import type { Splice } from "../shared/numbered.ts";
import { lineCountAfter } from "./splice.ts";
import type { TextFile } from "./text-file.ts";

const CONTEXT_LINES = 4;

interface Row {
	sign: " " | "-" | "+";
	/** In the new text for an added line, and otherwise in the old. */
	line: number;
	text: string;
}

interface Hunk {
	oldStart: number;
	newStart: number;
	rows: Row[];
}

function hunksOf(file: TextFile, splices: Splice[]): Hunk[] {
	const hunks: Hunk[] = [];
	let [next, shift] = [1, 0];
	const addOld = (sign: Row["sign"], end: number) => {
		for (; next < end; next++) hunks.at(-1)?.rows.push({ sign, line: next, text: file.line(next) });
	};
	for (const { start, removed, lines } of splices) {
		if (!hunks.length || start - next > 2 * CONTEXT_LINES) {
			addOld(" ", hunks.length ? next + CONTEXT_LINES : next);
			next = Math.max(1, start - CONTEXT_LINES);
			hunks.push({ oldStart: next, newStart: next + shift, rows: [] });
		}
		addOld(" ", start);
		addOld("-", start + removed);
		for (const [index, text] of lines.entries())
			hunks.at(-1)?.rows.push({ sign: "+", line: start + shift + index, text });
		shift += lines.length - removed;
	}
	addOld(" ", Math.min(next + CONTEXT_LINES, file.lineCount + 1));
	return hunks;
}

/** In the format that Pi draws. */
export function displayDiff(file: TextFile, splices: Splice[]): string {
	const width = String(Math.max(file.lineCount, lineCountAfter(file, splices))).length;
	const draw = ({ sign, line, text }: Row) => `${sign}${String(line).padStart(width)} ${text}`;
	return hunksOf(file, splices)
		.map(({ rows }) => rows.map(draw).join("\n"))
		.join(`\n ${" ".repeat(width)} ...\n`);
}

/** A unified diff with LF endings, which Pi's own edit gives to programs as `details.patch`. */
export function unifiedDiff(name: string, file: TextFile, splices: Splice[], lacksFinalNewline: boolean): string {
	const mark = "\n\\ No newline at end of file";
	const lastNew = lineCountAfter(file, splices);
	const hunks = hunksOf(file, splices).map(({ oldStart, newStart, rows }) => {
		let [oldLine, newLine] = [oldStart - 1, newStart - 1];
		const body = rows.map(({ sign, text }) => {
			const endsOld = sign !== "+" && ++oldLine === file.lineCount && file.lacksFinalNewline;
			const endsNew = sign !== "-" && ++newLine === lastNew && lacksFinalNewline;
			// A kept line that gains or loses the file's last newline is a changed line to `patch`.
			if (sign === " " && endsOld !== endsNew) return `-${text}${endsOld ? mark : ""}\n+${text}${endsNew ? mark : ""}`;
			return sign + text + (endsOld || endsNew ? mark : "");
		});
		const span = (start: number, last: number) => `${Math.min(start, last)},${last - start + 1}`;
		return `@@ -${span(oldStart, oldLine)} +${span(newStart, newLine)} @@\n${body.join("\n")}\n`;
	});
	return `--- ${name}\n+++ ${name}\n${hunks.join("")}`;
}
