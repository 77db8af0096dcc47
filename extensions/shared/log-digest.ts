import { pause } from "./pacer.ts";
import { clean, shorten } from "./text.ts";

const LINE_LENGTH = 400;
const LINES_PER_SLICE = 10_000;
/** Most lines are, and cleaning each line of a huge log would stall typing. */
const PLAIN = /^[ -~]*$/;
const GAP_COST = "[… lines 1000000-1000000 left out]\n".length;
const [LINES_BEFORE, LINES_AFTER] = [2, 12];

// How test runners, compilers and run-times announce a failure, and then any mention of one.
const ANNOUNCES =
	/\b(FAIL(ED|URE)?|ERROR|FATAL|ERR!|\w*(Error|Exception)(:|$| \[)|Traceback|Segmentation fault|panicked)|\b(error|fatal|panic)( ?\w*\d+|\[[^\]]{1,40}\])?:|^\s*(not ok\b|[✗✖✘×●]|E {3}|\d+\) )|^\S+:\d+:\d+: (?!warning|note)/;
const MENTIONS = /\b(errors?|fail(s|ed|ing|ures?)?|exception|assert(ion)?|expected|denied|timed out|undefined)\b/i;
const PASSES = /^\s*(ok\b|[✓✔√]|PASS\b|--- PASS|=== RUN)|(\bPASSED|\.\.\. ok)\b|\b(0|no) (errors?|fail(ed|ures?))\b/;

function asDrawn(raw: string): string {
	const line = raw.trimEnd();
	return PLAIN.test(line) ? line : clean(line.slice(line.lastIndexOf("\r") + 1)).trimEnd();
}

/** The lines as a terminal would leave them: of a line that was redrawn, only the last drawing. */
export const logLines = (log: string): string[] => log.trimEnd().split("\n").map(asDrawn);

/** Notes the lines that tell of a failure, as they come. */
class Failures {
	readonly #announced: number[] = [];
	readonly #mentioned: number[] = [];
	readonly #repeated: number[] = [];
	readonly #shapes = new Set<string>();

	note(whole: string, index: number): void {
		const line = whole.slice(0, LINE_LENGTH);
		const announces = ANNOUNCES.test(line);
		if (!(announces || MENTIONS.test(line)) || PASSES.test(line)) return;
		const shape = line.replace(/\d+/g, "0");
		(this.#shapes.has(shape) ? this.#repeated : announces ? this.#announced : this.#mentioned).push(index);
		this.#shapes.add(shape);
	}

	get surestFirst(): number[] {
		return this.#announced.concat(this.#mentioned, this.#repeated);
	}
}

/** The indexes of the lines that tell of a failure: the surest first, and repeats of one message last. */
export function failingLines(lines: string[]): number[] {
	const failures = new Failures();
	for (const [index, line] of lines.entries()) failures.note(line, index);
	return failures.surestFirst;
}

/** From `first` up or down to `last`. */
function* range(first: number, last: number): Generator<number> {
	const step = first <= last ? 1 : -1;
	for (let index = first; index !== last + step; index += step) yield index;
}

function digestLines(lines: string[], failures: number[], budget: number): string {
	if (lines.reduce((size, line) => size + line.length + 1, -1) <= budget) return lines.join("\n");
	const shown = (index: number) => shorten(lines[index] ?? "", Math.min(LINE_LENGTH, budget >> 2));
	const kept = new Set<number>();
	let spent = GAP_COST;

	/** Keeps lines, in the order given, until `share` of the budget is spent. Says whether all of them fitted. */
	function keep(indexes: Iterable<number>, share: number): boolean {
		for (const index of indexes) {
			if (lines[index] === undefined || kept.has(index)) continue;
			const cost = shown(index).length + 1 + (kept.has(index - 1) || kept.has(index + 1) ? 0 : GAP_COST);
			if (spent + cost > budget * share) return false;
			kept.add(index);
			spent += cost;
		}
		return true;
	}

	const last = lines.length - 1;
	keep(range(0, last), 0.08);
	keep(range(last, 0), 0.25);
	// The first failures get their surroundings, and the rest at least their own line.
	failures.every((at) => keep([...range(at, at + LINES_AFTER), ...range(at, at - LINES_BEFORE)], 0.75));
	keep(failures, 0.95);
	keep(range(last, 0), 1);

	const gap = (from: number, to: number) =>
		from >= to ? [] : `[… ${to - from === 1 ? `line ${to}` : `lines ${from + 1}-${to}`} left out]`;
	const order = [...kept].sort((one, other) => one - other);
	const parts = order.flatMap((index, place) => [gap((order[place - 1] ?? -1) + 1, index), shown(index)]);
	return [...parts, gap((order.at(-1) ?? -1) + 1, lines.length)].flat().join("\n");
}

/**
 * A log in at most `budget` characters (200 or more): its start, its end, and its failures wherever they are.
 * Each gap is marked with the numbers of the lines that it stands for.
 */
export function digestLog(log: string, budget: number): string {
	const lines = logLines(log);
	return digestLines(lines, failingLines(lines), budget);
}

/** The same for a log of megabytes, with pauses that let the user type. It takes the lines through `tidy` first. */
export async function digestHugeLog(log: string, budget: number, tidy = (line: string) => line): Promise<string> {
	const failures = new Failures();
	const lines: string[] = [];
	for (const [raw] of log.trimEnd().matchAll(/(?<=^|\n)[^\n]*/g)) {
		const line = asDrawn(tidy(raw));
		failures.note(line, lines.length);
		if (lines.push(line) % LINES_PER_SLICE === 0) await pause();
	}
	return digestLines(lines, failures.surestFirst, budget);
}
