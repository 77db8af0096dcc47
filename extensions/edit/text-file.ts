import { readFile, stat } from "node:fs/promises";
import { formatSize } from "@earendil-works/pi-coding-agent";
import { revisionTag } from "../shared/numbered.ts";
import { pause } from "../shared/pacer.ts";

export const MAX_FILE_BYTES = 64 * 1024 * 1024;
/** A pass over a file lets Pi's event loop run after this many lines. */
export const LINES_PER_SLICE = 5000;

const [LF, CR] = [10, 13];
const UTF8_BOM = Buffer.from("\ufeff");

/** Why these bytes cannot be spliced as lines of text, if they cannot. Binary means what it does to Git. */
export function whyNotText(bytes: Buffer): string | undefined {
	if (["fffe", "feff"].includes(bytes.toString("hex", 0, 2))) return "it is UTF-16; convert it to UTF-8 first";
	return bytes.subarray(0, 8000).includes(0) ? "it has NUL bytes, so it is binary or UTF-16" : undefined;
}

/** A file's bytes, seen as lines numbered from 1. Lines are decoded for matching and showing only. */
export class TextFile {
	readonly bytes: Buffer;
	readonly tag: string;
	/** A lone CR ends a line only in a file with no LF, as classic Mac OS saved them. */
	readonly #terminator: number;
	/** Where each line starts, then where the last one ends. */
	#offsets = new Uint32Array(1024);
	#lineCount = 0;

	private constructor(bytes: Buffer) {
		this.bytes = bytes;
		this.tag = revisionTag(bytes);
		this.#terminator = !bytes.includes(LF) && bytes.includes(CR) ? CR : LF;
		this.#offsets[0] = bytes.subarray(0, 3).equals(UTF8_BOM) ? 3 : 0;
	}

	static async from(bytes: Buffer): Promise<TextFile> {
		const cause = whyNotText(bytes);
		if (cause) throw new Error(cause);
		const file = new TextFile(bytes);
		while (file.#indexSlice()) await pause();
		return file;
	}

	/** Finds the next lines, and says whether more remain. */
	#indexSlice(): boolean {
		const { bytes } = this;
		let offset = this.offset(this.#lineCount + 1);
		for (let found = 0; found < LINES_PER_SLICE && offset < bytes.length; found++) {
			offset = bytes.indexOf(this.#terminator, offset) + 1 || bytes.length;
			if (++this.#lineCount === this.#offsets.length) {
				const grown = new Uint32Array(2 * this.#lineCount);
				grown.set(this.#offsets);
				this.#offsets = grown;
			}
			this.#offsets[this.#lineCount] = offset;
		}
		return offset < bytes.length;
	}

	get lineCount(): number {
		return this.#lineCount;
	}

	get lacksFinalNewline(): boolean {
		return this.lineCount > 0 && this.ending(this.lineCount) === "";
	}

	offset(line: number): number {
		return this.#offsets[Math.min(line - 1, this.#lineCount)] ?? 0;
	}

	ending(line: number): string {
		const end = this.offset(line + 1);
		if (line < 1 || line > this.lineCount || this.bytes[end - 1] !== this.#terminator) return "";
		if (this.#terminator === CR) return "\r";
		return this.bytes[end - 2] === CR ? "\r\n" : "\n";
	}

	/** Without its ending. */
	line(line: number, encoding: "utf8" | "latin1" = "utf8"): string {
		return this.bytes.toString(encoding, this.offset(line), this.offset(line + 1) - this.ending(line).length);
	}

	lines(start: number, count: number): string[] {
		return Array.from({ length: count }, (_, index) => this.line(start + index));
	}

	/** `text` with LF for whatever would end a line in this file. */
	withLineFeeds(text: string): string {
		return text.replace(this.#terminator === CR ? /\r\n?/g : /\r\n/g, "\n");
	}

	text(): string {
		return this.withLineFeeds(this.bytes.toString("utf8", this.offset(1)));
	}
}

/** Reads a file that is to be edited. An error's message is the cause alone, for the caller to name the file. */
export async function readTarget(path: string): Promise<Buffer> {
	const stats = await stat(path);
	if (!stats.isFile()) throw new Error(stats.isDirectory() ? "it is a folder" : "it is not a regular file");
	if (stats.size > MAX_FILE_BYTES) throw new Error(`it is ${formatSize(stats.size)}, and the limit is 64 MiB`);
	return readFile(path);
}
