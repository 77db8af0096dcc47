import { DEFAULT_MAX_BYTES, DEFAULT_MAX_LINES } from "@earendil-works/pi-coding-agent";
import { type LineRange, numberLine } from "../shared/numbered.ts";
import type { TextFile } from "./text-file.ts";

export interface Excerpt {
	text: string;
	/** The lines that `text` holds. */
	ranges: LineRange[];
	/** The first wanted line that did not fit. */
	cutAt?: number;
}

/** The wanted lines, numbered, in order and once each, as far as Pi's limits for a read go. Numbers do not count. */
export function excerpt(file: TextFile, wanted: LineRange[]): Excerpt {
	const rows: string[] = [];
	const ranges: LineRange[] = [];
	let [lineCount, byteCount] = [0, 0];
	for (const [first, last] of wanted.toSorted(([one], [other]) => one - other)) {
		const end = Math.min(last, file.lineCount);
		for (let line = Math.max(first, (ranges.at(-1)?.[1] ?? 0) + 1); line <= end; line++) {
			byteCount += file.offset(line + 1) - file.offset(line);
			if (++lineCount > DEFAULT_MAX_LINES || byteCount > DEFAULT_MAX_BYTES + 1) {
				return { text: rows.join("\n"), ranges, cutAt: line };
			}
			const open = ranges.at(-1);
			if (open?.[1] === line - 1) open[1] = line;
			else {
				if (open) rows.push("…");
				ranges.push([line, line]);
			}
			rows.push(numberLine(line, file.line(line)));
		}
	}
	return { text: rows.join("\n"), ranges };
}

/** A failure that the model can put right once it sees these lines. */
export class Mismatch extends Error {
	readonly wanted: LineRange[];

	constructor(message: string, wanted: LineRange[]) {
		super(message);
		this.wanted = wanted;
	}
}
