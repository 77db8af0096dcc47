// What the whole bundle adds to bare Pi, from the start of the process to the end of a first prompt.
import { execFileSync } from "node:child_process";
import { makeWorld } from "../harness/home.ts";
import { tokens } from "../harness/model.ts";
import { startPi } from "../harness/rpc.ts";
import { median, ratio } from "./measure.ts";

const RUNS = 9;

async function start(world) {
	const started = performance.now();
	const pi = await startPi({ world });
	let sample;
	await pi.run("Hello.", (request) => {
		sample = { ms: performance.now() - started, tokens: tokens(request.tools) + tokens(request.messages) };
	});
	sample.rss = Number(execFileSync("ps", ["-o", "rss=", "-p", pi.child.pid]));
	await pi.stop();
	return sample;
}

export default async function () {
	const bundle = await makeWorld();
	const worlds = {
		bare: await makeWorld({ packages: [], cwd: bundle.cwd }),
		bundle,
		// As after an install, when Pi's loader has no compiled copy of the sources.
		cold: { ...bundle, env: { ...bundle.env, JITI_FS_CACHE: "false" } },
	};
	const samples = { bare: [], bundle: [], cold: [] };
	for (let run = 0; run < RUNS; run++) {
		for (const [name, world] of Object.entries(worlds)) samples[name].push(await start(world));
	}
	const middle = (name, figure) => median(samples[name].map((sample) => sample[figure]));
	return {
		startRatio: ratio(middle("bundle", "ms"), middle("bare", "ms")),
		coldStartRatio: ratio(middle("cold", "ms"), middle("bare", "ms")),
		memoryRatio: ratio(middle("bundle", "rss"), middle("bare", "rss")),
		addedTokens: middle("bundle", "tokens") - middle("bare", "tokens"),
	};
}
