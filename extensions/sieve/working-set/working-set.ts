import { numberLine, tagLine } from "../../shared/numbered.ts";
import { CHARS_PER_TOKEN } from "../../shared/summary/fit.ts";
import type { KnownFiles } from "./follow.ts";
import type { KnownFile, Line, Lines } from "./known-file.ts";

/** A file that was only read ranks as if that were this many steps longer ago. */
const UNEDITED_STEPS = 10;
/** What is in use right now may take more room: a model that has just read widely would only read it all again. */
const HOT = { steps: 10, room: 2 };
const LONGEST_LINE = 4000;

/** The lines most likely to be needed: those used last, in the files used last. */
function pick({ byPath, step: now, numbered }: KnownFiles, tokens: number, keptSteps: number): Set<Line> {
	const candidates = [...byPath.values()].flatMap((file) => {
		const fileAge = Math.min(now - file.editedAt, now - file.readAt + UNEDITED_STEPS);
		return [file.lines, ...file.loose]
			.flat()
			.filter((line): line is Line => line !== undefined && line.text.length <= LONGEST_LINE)
			.filter(({ edited, usedAt }) => edited || now - usedAt >= keptSteps)
			.map((line) => ({ line, age: (now - line.usedAt + fileAge) / 2 }));
	});
	const picked = new Set<Line>();
	let used = 0;
	for (const { line, age } of candidates.sort((one, other) => one.age - other.age)) {
		used += line.text.length + (numbered ? "1000|".length : 1);
		if (used > tokens * CHARS_PER_TOKEN * (age <= HOT.steps ? HOT.room : 1)) break;
		picked.add(line);
	}
	return picked;
}

/** The unbroken runs of picked lines, each with the number of its first line. */
function runsOf(block: Lines, picked: Set<Line>): { first: number; texts: string[] }[] {
	const runs: ReturnType<typeof runsOf> = [];
	block.forEach((line, index) => {
		if (!line || !picked.has(line)) return;
		const run = runs.at(-1);
		if (run && run.first + run.texts.length === index + 1) run.texts.push(line.text);
		else runs.push({ first: index + 1, texts: [line.text] });
	});
	return runs.filter(({ texts }) => texts.some((text) => text.trim()));
}

function render(name: string, file: KnownFile, picked: Set<Line>, numbered: boolean): string[] {
	const tag = numbered && file.fingerprint ? tagLine(file.fingerprint) : undefined;
	const placed = runsOf(file.lines, picked).flatMap(({ first, texts }) => [
		`[lines ${first}-${first + texts.length - 1}${file.shifted ? ", or near there" : ""}]`,
		...(tag ? texts.map((text, index) => numberLine(first + index, text)) : texts),
	]);
	const loose = file.loose.flatMap((block) => runsOf(block, picked)).flatMap(({ texts }) => ["[elsewhere]", ...texts]);
	const body = [...placed, ...loose];
	return body.length ? [`<file path=${JSON.stringify(name)}>`, ...(tag ? [tag] : []), ...body, "</file>"] : [];
}

/**
 * The current text of the regions most recently read and edited, edited files first, in about `tokens`.
 * What the newest `keptSteps` show stays in the context, and is not repeated.
 */
export function workingSet(files: KnownFiles, tokens: number, keptSteps: number): string {
	const picked = pick(files, tokens, keptSteps);
	return [...files.byPath]
		.sort(([, one], [, other]) => Number(other.editedAt > 0) - Number(one.editedAt > 0))
		.flatMap(([path, file]) => render(files.nameOf(path), file, picked, files.numbered))
		.join("\n");
}
