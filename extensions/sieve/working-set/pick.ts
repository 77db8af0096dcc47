// Which lines a fold keeps. Each use of a file is a unit of attention, shared among the lines that it took in, which
// fades with time. So one long read counts for less, line for line, than a short file that is edited again and again.
import { CHARS_PER_TOKEN } from "../../shared/summary/fit.ts";
import type { KnownFiles } from "./follow.ts";
import type { KnownFile, Line } from "./known-file.ts";

/** After this many steps a use counts half, and after twice as many a third. */
const HALF_LIFE = 25;
/** What a use gives to the whole of its file, and to its own lines or, for an edit, those around them. */
const WEIGHTS = { fileEdit: 1, fileRead: 0.2, linesEdit: 1, linesRead: 0.3 };
/** Attention is shared as if among this many more lines, or a tiny file would never give way. */
const EXTRA_LINES = 50;
const LINES_AROUND_EDIT = 30;
/** What is in use right now may take more room, or a model would read it all again. But it must not push out the rest. */
const HOT = { steps: 8, room: 2, leftForOthers: 0.75 };
const LONGEST_LINE = 4000;
/** A fold's text stands in a prompt's place. Such a line could pass as the user's there, and must not be altered. */
const POSES_AS_USER = /<\/?(?:user|picked)[\s>]|^\s*<\/file>/i;

const canShow = ({ text }: Line) => text.length <= LONGEST_LINE && !POSES_AS_USER.test(text);

function rank(file: KnownFile, now: number): { line: Line; attention: number; isHot: boolean }[] {
	const share = (step: number, lines: number) => HALF_LIFE / (HALF_LIFE + now - step) / (lines + EXTRA_LINES);
	const lines = [file.lines, ...file.loose].flat().filter((line) => line !== undefined);
	const total = (steps: Set<number>) => [...steps].reduce((sum, step) => sum + share(step, lines.length), 0);
	const ofFile = WEIGHTS.fileEdit * total(file.edits) + WEIGHTS.fileRead * total(file.reads);
	return lines.map((line) => {
		const { usedAt, among, edited, editedNearAt = -Infinity } = line;
		const ofRead = edited ? 0 : WEIGHTS.linesRead * share(usedAt, among);
		const ofEdit = WEIGHTS.linesEdit * share(editedNearAt, LINES_AROUND_EDIT);
		return { line, attention: ofFile + ofRead + ofEdit, isHot: now - usedAt <= HOT.steps };
	});
}

/** The lines most likely to be needed, in about `tokens`, but for those that the newest `keptSteps` show whole. */
export function pick({ byPath, step: now, numbered }: KnownFiles, tokens: number, keptSteps: number): Set<Line> {
	const candidates = [...byPath.values()]
		.flatMap((file) => rank(file, now))
		.filter(({ line }) => canShow(line) && (line.edited || now - line.usedAt >= keptSteps))
		.sort((one, other) => other.attention - one.attention);
	const picked = new Set<Line>();
	let used = 0;
	function fill(offered: typeof candidates, room: number) {
		for (const { line } of offered) {
			if (picked.has(line)) continue;
			const size = (line.text.length + (numbered ? "1000|".length : 1)) / CHARS_PER_TOKEN;
			if (used + size > room) return;
			used += size;
			picked.add(line);
		}
	}
	const hot = candidates.filter(({ isHot }) => isHot);
	fill(hot, tokens * HOT.room);
	fill(candidates, Math.max(tokens, used + tokens * HOT.leftForOthers));
	return picked;
}
