import { clean, shorten } from "./text.ts";

const LINE_LENGTH = 400;
/** Most lines are, and cleaning each line of a huge log would stall typing. */
const PLAIN = /^[ -~]*$/;
const GAP_COST = "[… lines 1000000-1000000 left out]\n".length;
const [LINES_BEFORE, LINES_AFTER] = [2, 12];

// How test runners, compilers and run-times announce a failure, and then any mention of one.
const ANNOUNCES =
	/\b(FAIL(ED|URE)?|ERROR|FATAL|ERR!|\w*(Error|Exception)(:|$| \[)|Traceback|Segmentation fault|panicked)|\b(error|fatal|panic)( ?\w*\d+|\[[^\]]{1,40}\])?:|^\s*(not ok\b|[✗✖✘×●]|E {3}|\d+\) )|^\S+:\d+:\d+: (?!warning|note)/;
const MENTIONS = /\b(errors?|fail(s|ed|ing|ures?)?|exception|assert(ion)?|expected|denied|timed out|undefined)\b/i;
const PASSES = /^\s*(ok\b|[✓✔√]|PASS\b|--- PASS|=== RUN)|(\bPASSED|\.\.\. ok)\b|\b(0|no) (errors?|fail(ed|ures?))\b/;

/** The lines as a terminal would leave them: of a line that was redrawn, only the last drawing. */
export const logLines = (log: string): string[] =>
	log
		.trimEnd()
		.split(/\r*\n/)
		.map((line) => (PLAIN.test(line) ? line : clean(line.slice(line.lastIndexOf("\r") + 1))).trimEnd());

/** The indexes of the lines that tell of a failure: the surest first, and repeats of one message last. */
export function failingLines(lines: string[]): number[] {
	const ranks: [number[], number[], number[]] = [[], [], []];
	const seen = new Set<string>();
	for (const [index, whole] of lines.entries()) {
		const line = whole.slice(0, LINE_LENGTH);
		const announces = ANNOUNCES.test(line);
		if (!(announces || MENTIONS.test(line)) || PASSES.test(line)) continue;
		const shape = line.replace(/\d+/g, "0");
		ranks[seen.has(shape) ? 2 : announces ? 0 : 1].push(index);
		seen.add(shape);
	}
	return ranks.flat();
}

const range = (from: number, to: number) => Array.from({ length: Math.max(0, to - from) }, (_, step) => from + step);

/**
 * A log in at most `budget` characters (200 or more): its start, its end, and its failures wherever they are.
 * Each gap is marked with the numbers of the lines that it stands for.
 */
export function digestLog(log: string, budget: number): string {
	const whole = logLines(log);
	if (whole.reduce((size, line) => size + line.length + 1, -1) <= budget) return whole.join("\n");
	const lines = whole.map((line) => shorten(line, Math.min(LINE_LENGTH, budget >> 2)));
	const kept = new Set<number>();
	let spent = GAP_COST;

	/** Keeps lines, in the order given, until `share` of the budget is spent. Says whether all of them fitted. */
	function keep(indexes: Iterable<number>, share: number): boolean {
		for (const index of indexes) {
			const line = lines[index];
			if (line === undefined || kept.has(index)) continue;
			const cost = line.length + 1 + (kept.has(index - 1) || kept.has(index + 1) ? 0 : GAP_COST);
			if (spent + cost > budget * share) return false;
			kept.add(index);
			spent += cost;
		}
		return true;
	}

	const all = range(0, lines.length);
	const fromEnd = all.toReversed();
	const failures = failingLines(lines);
	keep(all, 0.08);
	keep(fromEnd, 0.25);
	// The first failures get their surroundings, and the rest at least their own line.
	failures.every((at) => keep([...range(at, at + LINES_AFTER + 1), ...range(at - LINES_BEFORE, at).reverse()], 0.75));
	keep(failures, 0.95);
	keep(fromEnd, 1);

	const gap = (from: number, to: number) =>
		from >= to ? [] : `[… ${to - from === 1 ? `line ${to}` : `lines ${from + 1}-${to}`} left out]`;
	const order = [...kept].sort((one, other) => one - other);
	const parts = order.flatMap((index, place) => [gap((order[place - 1] ?? -1) + 1, index), lines[index] ?? ""]);
	return [...parts, gap((order.at(-1) ?? -1) + 1, lines.length)].flat().join("\n");
}
