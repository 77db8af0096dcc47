// What numbered `read`, `edit` and `apply_patch` leave in the transcript. A view of a file looks like this:
//
//   [tag 1c291ca3]
//   41|function add(a, b) {
//   42|	return a + b;
//
// `edit` takes a line under a tag once any result on the branch has shown or written it, folded away or not. So
// lines followed through `details.revisions`, and printed under the newest tag, can be edited with no new read.
import { crc32 } from "node:zlib";

/** One entry of `edits`: `start` (to `end`, inclusive), or `after`, or Pi's own `oldText`. */
export interface Edit {
	start?: number;
	end?: number;
	/** Inserts below this line; 0 is the top. */
	after?: number;
	oldText?: string;
	newText: string;
}

export interface EditInput {
	path: string;
	/** The revision that the line numbers refer to. */
	tag?: string;
	edits: Edit[];
}

/** From line `start` of the old text, `removed` lines gave way to `lines`. With none removed, they go above it. */
export interface Splice {
	start: number;
	removed: number;
	lines: string[];
}

/** What a call did to one file. An added file has no `before`, and a deleted one no `after`. */
export interface Revision {
	/** Absolute. */
	path: string;
	movedTo?: string;
	before?: string;
	after?: string;
	/** In order, and all numbered as in the old text. */
	splices: Splice[];
}

/** First and last line, inclusive. */
export type LineRange = [first: number, last: number];

export const formatRange = (first: number, last: number): string => (first === last ? `${first}` : `${first}-${last}`);

/** Says that the result's text has numbered lines of this file: `parseNumbered` returns them. */
export interface FileView {
	/** Absolute. */
	path: string;
	tag: string;
	totalLines: number;
	/** Empty when numbering is off: the text is then Pi's own, and the tag only a fingerprint. */
	ranges: LineRange[];
}

/** The `details` of the three tools. Results of Pi's own tools, and images, have none of `view` and `revisions`. */
export interface FileDetails {
	/** From a `read`, or from a refused `edit`, which shows the current lines. */
	view?: FileView;
	/** From a successful `edit` or `apply_patch`, in the order they were made. */
	revisions?: Revision[];
	summary?: string;
	/** In Pi's display format. When a patch has several files, a line with its name stands above each. */
	diff?: string;
}

/** The fingerprint of a file's bytes. That of a `write` call's `content` is the tag of the file it leaves. */
export const revisionTag = (bytes: Uint8Array | string): string => crc32(bytes).toString(16).padStart(8, "0");

export const tagLine = (tag: string): string => `[tag ${tag}]`;

export const numberLine = (number: number, text: string): string => `${number}|${text}`;

/** What `numberLine` puts before a line's text. */
export const LINE_PREFIX = /^(\d+)\|/;

/** The numbered lines in the text of a result that has a `view`, by number. Tags and notices are left out. */
export function parseNumbered(text: string): Map<number, string> {
	const lines = new Map<number, string>();
	for (const line of text.split("\n")) {
		const prefix = LINE_PREFIX.exec(line);
		if (prefix) lines.set(Number(prefix[1]), line.slice(prefix[0].length));
	}
	return lines;
}
