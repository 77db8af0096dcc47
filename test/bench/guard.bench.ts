// What Guard adds to a command and to a tool's result.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { judge, readCommand } from "../../extensions/guard/commands/judge.ts";
import { environmentSecrets } from "../../extensions/guard/secrets/env.ts";
import { maskText } from "../../extensions/guard/secrets/masker.ts";
import { dirtyProject, findingsIn, standing } from "../guard/fixture.ts";
import { only, ROOT } from "../harness/home.ts";
import { startPi } from "../harness/rpc.ts";
import { median, medianMs, ratio, time } from "./measure.ts";

const round = (ms) => +ms.toFixed(2);

async function callMs(packages) {
	const pi = await startPi({ packages });
	return medianMs(41, () => pi.call("bash", { command: "true" }));
}

/** The longest that judging a command goes on without a chance for Pi to draw. */
function longestStep(place, command) {
	let [since, longest] = [performance.now(), 0];
	for (const _ of judge(readCommand(command, place), place, () => false)) {
		longest = Math.max(longest, performance.now() - since);
		since = performance.now();
	}
	return longest;
}

export default async function () {
	const place = dirtyProject();
	const cases = readFileSync(join(ROOT, "test/guard/commands/bash.txt"), "utf8").match(/(?<=^(stop|pass) ).*/gm);
	const verdicts = [];
	for (const command of cases) verdicts.push(await time(() => standing(place, command.replaceAll("⏎", "\n"))));
	const judgeMs = async (command) => round(await medianMs(5, () => findingsIn(place, command)));

	const manyPaths = Array.from({ length: 4000 }, (_, index) => `src/${index}.ts`).join(" ");

	const known = environmentSecrets(Object.fromEntries([...Array(20).keys()].map((n) => [`KEY_${n}`, `value-${n}-x9`])));
	const lock = readFileSync(join(ROOT, "package-lock.json"), "utf8").repeat(20);
	const maskMs = async (text) => round(await medianMs(5, () => maskText(text, known, Buffer.from("key"))));
	const [bare, guarded] = [await callMs([]), await callMs([only("guard")])];
	return {
		verdictMedianMs: round(median(verdicts)),
		verdictP95Ms: round(verdicts.toSorted((one, other) => one - other)[Math.floor(verdicts.length * 0.95)]),
		megabyteCommandMs: await judgeMs(`echo ${"a ".repeat(1 << 19)}`),
		nestedCommandMs: await judgeMs(`${"$(".repeat(20_000)}true${")".repeat(20_000)}`),
		longestListMs: await judgeMs("cat a.txt > b.txt; ".repeat(6000)),
		manyPathsLongestStepMs: round(median([1, 2, 3].map(() => longestStep(place, `touch ${manyPaths}`)))),
		mask50KbMs: await maskMs(lock.slice(0, 50_000)),
		mask500KbMs: await maskMs(lock.slice(0, 500_000)),
		maskOneLongLineMs: await maskMs("aB3x".repeat(125_000)),
		shellCallAddedMs: round(guarded - bare),
		shellCallRatio: ratio(guarded, bare),
	};
}
