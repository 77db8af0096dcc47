// Bloom filters of the runs of three letters in a file's names. They rule out most files without a look at those.
import type { ProjectFile } from "./catalog.ts";

/** Whole lines of names. The filter of a long list lets most queries through, and those of its pages do not. */
export interface Page {
	names: string;
	filter: string;
}

const PAGE = /[\s\S]{1,2000}[^\n]*/g;

const hashAt = (text: string, at: number) =>
	// Setting bit 32 puts an ASCII letter in lower case.
	Math.imul(
		((text.charCodeAt(at) | 32) << 16) ^ ((text.charCodeAt(at + 1) | 32) << 8) ^ (text.charCodeAt(at + 2) | 32),
		0x9e3779b1,
	) >>> 8;

export const trigramsOf = (text: string): number[] =>
	Array.from({ length: Math.max(0, text.length - 2) }, (_, at) => hashAt(text, at));

/** A string, whose bytes take one step through memory to reach, and those of a typed array three. */
function filterOf(text: string): string {
	const bits = Buffer.alloc(1 + (text.length >> 3));
	for (let at = 0; at < text.length - 2; at++) {
		const hash = hashAt(text, at);
		const byte = (hash >> 3) % bits.length;
		bits[byte] = (bits[byte] ?? 0) | (1 << (hash & 7));
	}
	return bits.toString("latin1");
}

function mayHold(bits: string, trigrams: number[]): boolean {
	for (const hash of trigrams) if (!(bits.charCodeAt((hash >> 3) % bits.length) & (1 << (hash & 7)))) return false;
	return true;
}

const pagesOf = (all: string): Page[] => (all.match(PAGE) ?? []).map((names) => ({ names, filter: filterOf(names) }));

/** The pages of names that may have all these trigrams. Every search runs it on every file, so it is kept plain. */
export function withTrigrams(files: ProjectFile[], trigrams: number[]): { file: ProjectFile; names: string }[] {
	const found = [];
	for (const file of files) {
		if (!file.content) continue;
		file.filter ??= filterOf(file.content.names);
		if (!mayHold(file.filter, trigrams)) continue;
		file.pages ??= pagesOf(file.content.names);
		for (const { names, filter } of file.pages) if (mayHold(filter, trigrams)) found.push({ file, names });
	}
	return found;
}
