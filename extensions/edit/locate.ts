import type { LineRange } from "../shared/numbered.ts";
import { pause } from "../shared/pacer.ts";
import { LINES_PER_SLICE, type TextFile } from "./text-file.ts";

/** A line that occurs more often than this says nothing about where a block is. */
const MAX_TELLING_REPEATS = 200;

/** Typographic quotes, dashes and spaces as their ASCII look-alikes, one character for one. */
export const plainPunctuation = (text: string): string =>
	text.replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000\u2010-\u2015\u2212\u2018-\u201f]/g, (mark) => {
		if (/\s/.test(mark)) return " ";
		if (mark < "\u2018" || mark === "\u2212") return "-";
		return mark < "\u201c" ? "'" : '"';
	});

/** What is left of a line when its spacing and typography do not count. */
export const loosely = (line: string): string => plainPunctuation(line).trim().replace(/\s+/g, " ");

export async function eachLine(
	file: Pick<TextFile, "line" | "lineCount">,
	visit: (text: string, line: number) => void,
): Promise<void> {
	for (let line = 1; line <= file.lineCount; line++) {
		visit(file.line(line), line);
		if (line % LINES_PER_SLICE === 0) await pause();
	}
}

/** Lines that were expected at or near line `near`. Some may be unknown. */
export interface Sought {
	lines: (string | undefined)[];
	near: number;
}

/** For each block, the line at which most of it lines up with the file, if any of it is there. */
export async function bestStarts(file: TextFile, blocks: Sought[]): Promise<(number | undefined)[]> {
	const wanted = blocks.flatMap(({ lines }) => lines.filter((text): text is string => Boolean(text?.trim())));
	const found = new Map(wanted.map((text): [string, number[]] => [loosely(text), []]));
	await eachLine(file, (text, line) => found.get(loosely(text))?.push(line));
	return blocks.map(({ lines, near }) => {
		const votes = new Map<number, number>();
		for (const [index, text = ""] of lines.entries()) {
			const places = found.get(loosely(text)) ?? [];
			if (places.length > MAX_TELLING_REPEATS) continue;
			for (const line of places) votes.set(line - index, (votes.get(line - index) ?? 0) + 1 / places.length);
		}
		const distance = ([start]: [number, number]) => Math.abs(start - near);
		return [...votes].sort((one, other) => other[1] - one[1] || distance(one) - distance(other))[0]?.[0];
	});
}

/** The lines most like `lines`, which did not match: by whole lines or, failing that, by the words of the first. */
export async function nearestLines(file: TextFile, lines: string[], near = 1): Promise<LineRange> {
	let [start] = await bestStarts(file, [{ lines, near }]);
	if (start === undefined) {
		const words = [...new Set(lines.find((text) => text.trim())?.match(/\w{2,}/g))].slice(0, 12);
		let best = 0;
		await eachLine(file, (text, line) => {
			const score = words.reduce((sum, word) => (text.includes(word) ? sum + word.length : sum), 0);
			if (score > best) [best, start] = [score, line];
		});
	}
	start ??= near;
	return [start - 2, start + Math.min(lines.length, 30) + 1];
}
