import type { PrintedFile } from "../details.ts";
import { splitLines } from "./known-file.ts";
import type { ShellView } from "./shell-views.ts";

const NUMBER = /^ *(\d+)\t/;
/** The words for an output that is not the whole of what was printed. */
const NOT_WHOLE = /^\(no output\)$|\n\n\[(?:Showing lines|Showing last|Trimmed:) /;

export interface Printed {
	path: string;
	/** Unknown for the end of a file whose length is. */
	first?: number;
	texts: string[];
}

/** Where a view starts, and the most lines that it can have. With the file's length, that is how many it has. */
function windowOf({ filters }: ShellView, lineCount = Infinity): { first: number; most: number } {
	let [first, most] = [1, lineCount];
	for (const { last = Infinity, skip = 0, take = Infinity } of filters) {
		const above = most > last ? most - last : 0;
		first += above + skip;
		most = Math.max(0, Math.min(Math.min(most, last) - skip, take));
	}
	return { first, most };
}

/** How many of these lines have numbers that follow each other. */
function numberedRun(lines: string[]): number {
	const numbers = lines.map((line) => Number(NUMBER.exec(line)?.[1]));
	const end = numbers.findIndex((number, index) => number - index !== numbers[0]);
	return end < 0 ? lines.length : end;
}

/** Shares out a command's output among its views. It gives nothing unless there is only one way to. */
export function printedLines(views: ShellView[], output: string, files: Record<string, PrintedFile> = {}): Printed[] {
	if (NOT_WHOLE.test(output)) return [];
	const rest = splitLines(output.replace(/\r?\n$/, ""));
	const printed: Printed[] = [];
	// A view that met the end of its file has taken lines of the next, and then a later one comes up short.
	let mayHaveOverrun = false;
	for (const view of views) {
		const { path } = view;
		const { first, most } = windowOf(view, path ? files[path]?.lineCount : undefined);
		const isNumbered = view.filters.some(({ numbers }) => numbers);
		const lines = rest.splice(0, isNumbered ? numberedRun(rest.slice(0, most)) : most);
		if (mayHaveOverrun && lines.length < most) return [];
		if (!path) continue;
		mayHaveOverrun ||= !isNumbered;
		const start = view.filters[0]?.numbers ? Number(NUMBER.exec(lines[0] ?? "")?.[1]) : first;
		const texts = isNumbered ? lines.map((line) => line.replace(NUMBER, "")) : lines;
		if (texts.length) printed.push({ path, first: Number.isFinite(start) ? start : undefined, texts });
	}
	return rest.length ? [] : printed;
}
