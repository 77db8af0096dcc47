import type { Splice } from "../../shared/numbered.ts";
import { eachLine } from "../locate.ts";
import { lineCountAfter } from "../splice.ts";
import type { TextFile } from "../text-file.ts";

/** A number for each line of a file. */
export interface Column {
	codes: Int32Array;
	codeOf(text: string): number;
}

function spliceColumn({ codes, codeOf }: Column, splices: Splice[], lineCount: number): Int32Array {
	const spliced = new Int32Array(lineCount);
	let [read, written] = [0, 0];
	for (const { start, removed, lines } of splices) {
		spliced.set(codes.subarray(read, start - 1), written);
		written += start - 1 - read;
		for (const text of lines) spliced[written++] = codeOf(text);
		read = start - 1 + removed;
	}
	spliced.set(codes.subarray(read), written);
	return spliced;
}

/** A file's lines as one section of a patch after another leaves them. Its bytes are not made anew for each. */
export class Revised {
	readonly #file: TextFile;
	readonly #sections: Splice[][] = [];
	readonly #written: string[] = [];
	/** A line's number in the file or, below zero, its place among the lines written, counted from 1. */
	readonly #origins: Column;
	readonly #columns: Column[];

	constructor(file: TextFile) {
		this.#file = file;
		const codes = new Int32Array(file.lineCount);
		for (let index = 0; index < codes.length; index++) codes[index] = index + 1;
		this.#origins = { codes, codeOf: (text) => -this.#written.push(text) };
		this.#columns = [this.#origins];
	}

	get lineCount(): number {
		return this.#origins.codes.length;
	}

	line(line: number): string {
		const origin = this.#origins.codes[line - 1] ?? 0;
		return origin > 0 ? this.#file.line(origin) : (this.#written[-origin - 1] ?? "");
	}

	/** A column that is worked out in one pass, and then kept up to date. */
	async column(codeOf: Column["codeOf"]): Promise<Column> {
		const column = { codes: new Int32Array(this.lineCount), codeOf };
		await eachLine(this, (text, line) => {
			column.codes[line - 1] = codeOf(text);
		});
		this.#columns.push(column);
		return column;
	}

	apply(splices: Splice[]): void {
		const lineCount = lineCountAfter(this, splices);
		for (const column of this.#columns) column.codes = spliceColumn(column, splices, lineCount);
		this.#sections.push(splices);
	}

	/** What all the sections come to, numbered as in the file. */
	splices(): Splice[] {
		if (this.#sections.length < 2) return this.#sections.flat();
		const splices: Splice[] = [];
		const lines: string[] = [];
		let next = 1;
		const keep = (origin: number) => {
			if (origin > next || lines.length) splices.push({ start: next, removed: origin - next, lines: lines.splice(0) });
			next = origin + 1;
		};
		for (const origin of this.#origins.codes) {
			if (origin > 0) keep(origin);
			else lines.push(this.#written[-origin - 1] ?? "");
		}
		keep(this.#file.lineCount + 1);
		return splices;
	}
}
