// 2,000 turns of reading, editing and shell, in the whole bundle and in bare Pi: does what Pylon adds grow?
import { join } from "node:path";
import { ROOT } from "../harness/home.ts";
import { call } from "../harness/model.ts";
import { startPi } from "../harness/rpc.ts";
import { makeRepo } from "../harness/scratch.ts";
import { median, ratio, time } from "./measure.ts";

const [PROMPTS, WINDOW] = [400, 40];
const source = (name) =>
	Array.from({ length: 60 }, (_, line) => `export const ${name}_${line} = "line ${line}";\n`).join("");

async function soak(packages) {
	const cwd = makeRepo(
		Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`src/f${index}.ts`, source(`f${index}`)])),
	);
	const pi = await startPi({
		cwd,
		packages: [...packages, join(import.meta.dirname, "probe.ts")],
		env: { NODE_OPTIONS: "--expose-gc" },
	});
	const [turnMs, heapMb] = [[], []];
	for (let prompt = 0; prompt < PROMPTS; prompt++) {
		const [path, line] = [`src/f${prompt % 20}.ts`, Math.floor(prompt / 20)];
		const edit = call("edit", { path, edits: [{ oldText: `"line ${line}"`, newText: `"changed ${line}"` }] });
		const steps = [
			call("read", { path }),
			edit,
			call("bash", { command: `wc -l ${path}` }),
			call("read", { path, limit: 20 }),
		];
		turnMs.push((await time(() => pi.run(`Change ${prompt}.`, ...steps))) / 5);
		pi.requests.length = pi.log.length = 0;
		if ([2 * WINDOW, PROMPTS].includes(prompt + 1)) heapMb.push(JSON.parse(await pi.command("/probe")).heapMb);
	}
	await pi.stop();
	return {
		earlyMs: median(turnMs.slice(WINDOW, 2 * WINDOW)),
		lateMs: median(turnMs.slice(-WINDOW)),
		heapGrowth: heapMb[1] - heapMb[0],
	};
}

export default async function () {
	const [bare, bundle] = [await soak([]), await soak([ROOT])];
	return {
		earlyTurnInBareTurns: ratio(bundle.earlyMs, bare.earlyMs),
		lateTurnInBareTurns: ratio(bundle.lateMs, bare.lateMs),
		lateTurnInEarlyTurns: ratio(bundle.lateMs, bundle.earlyMs),
		bareLateTurnInEarlyTurns: ratio(bare.lateMs, bare.earlyMs),
		heapGrowthMb: +bundle.heapGrowth.toFixed(1),
		bareHeapGrowthMb: +bare.heapGrowth.toFixed(1),
	};
}
