// What matching notes adds to a tool call, with 1,000 notes and with ten times as many.
import { compileMatcher } from "../../extensions/continuity/memory/matcher.ts";
import { parseNote } from "../../extensions/continuity/memory/note.ts";
import { medianMs, ratio } from "./measure.ts";

const HEADERS = [
	(n) => `paths: src/module${n}/**/*.ts`,
	(n) => `changes: *.kind${n}`,
	(n) => `commands: npm run task${n}`,
	(n) => `paths: **/test/case${n}_*`,
];
const paths = Array.from({ length: 10 }, (_, index) => `src/module${index * 4}/test/file.ts`);
const ACT = { tool: "bash", paths, changes: paths, commands: [["npm", "run", "task2", ...paths]] };

function callMs(count) {
	const match = compileMatcher(
		Array.from({ length: count }, (_, n) => parseNote(`---\n${HEADERS[n % 4](n)}\n---\nNote ${n}`)),
	);
	return medianMs(200, () => match(ACT));
}

export default async function () {
	const [usual, tenfold] = [await callMs(1000), await callMs(10_000)];
	return { msPerCallWith1000Notes: +usual.toFixed(3), tenfoldNotesRatio: ratio(tenfold, usual) };
}
