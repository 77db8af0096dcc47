import { numberLine, tagLine } from "../../shared/numbered.ts";
import type { KnownFiles } from "./follow.ts";
import type { KnownFile, Line, Lines } from "./known-file.ts";

/** The unbroken runs of picked lines, each with the number of its first line. */
function runsOf(block: Lines, picked: Set<Line>, numbered: boolean) {
	const runs: { first: number; texts: string[]; hasNumbers: boolean }[] = [];
	block.forEach((line, index) => {
		if (!line || !picked.has(line)) return;
		const [run, hasNumbers] = [runs.at(-1), numbered && !line.printed];
		if (run?.hasNumbers === hasNumbers && run.first + run.texts.length === index + 1) run.texts.push(line.text);
		else runs.push({ first: index + 1, texts: [line.text], hasNumbers });
	});
	return runs.filter(({ texts }) => texts.some((text) => text.trim()));
}

function render(name: string, file: KnownFile, picked: Set<Line>, numbered: boolean): string[] {
	const { fingerprint = "" } = file;
	const runs = runsOf(file.lines, picked, numbered && fingerprint !== "");
	const tag = runs.some(({ hasNumbers }) => hasNumbers) ? [tagLine(fingerprint)] : [];
	const placed = runs.flatMap(({ first, texts, hasNumbers }) => [
		`[lines ${first}-${first + texts.length - 1}${file.shifted ? ", or near there" : ""}]`,
		...(hasNumbers ? texts.map((text, index) => numberLine(first + index, text)) : texts),
	]);
	const loose = file.loose
		.flatMap((block) => runsOf(block, picked, false))
		.flatMap(({ texts }) => ["[elsewhere]", ...texts]);
	const body = [...placed, ...loose];
	return body.length ? [`<file path=${JSON.stringify(name)}>`, ...tag, ...body, "</file>"] : [];
}

/** The current text of the picked lines, edited files first. */
export function workingSet(files: KnownFiles, picked: Set<Line>): string {
	return [...files.byPath]
		.sort(([, one], [, other]) => Number(other.edits.size > 0) - Number(one.edits.size > 0))
		.flatMap(([path, file]) => render(files.nameOf(path), file, picked, files.numbered))
		.join("\n");
}
