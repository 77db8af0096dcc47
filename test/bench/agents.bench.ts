// From the parent's tool call to the child's first request, in a real Pi with all of Pylon on.
import { call } from "../harness/model.ts";
import { git, makeRepo, scratch } from "../harness/scratch.ts";
import { startFamily } from "../shared/children/family.ts";
import { median, ratio, time } from "./measure.ts";

const RUNS = 5;
const CALLS = {
	advisor: call("advisor", { request: "probe", evidence: ["src/0/0.ts:1-20"] }),
	scout: call("repo_scout", { task: "probe" }),
	spawn: call("spawn_agent", { action: "create", prompt: "probe", model: "script/small" }),
	grunt: call("grunt", { task: "probe" }),
};

const project = (files) =>
	makeRepo(
		Object.fromEntries(
			Array.from({ length: files }, (_, n) => [
				`src/${n >> 5}/${n}.ts`,
				`export const value${n} = ${n};\n`.repeat(150),
			]),
		),
	);

/** The milliseconds from the call to the child's first request, to its second, and to the parent's next. */
async function oneRun(pi, step, content) {
	const marks = [];
	const marking = (answer) => () => {
		marks.push(performance.now());
		return answer;
	};
	const work = step === CALLS.grunt ? call("write", { path: "new.md", content }) : { text: "Done." };
	pi.world.child("probe", marking(work), marking({ text: "Done." }));
	await pi.run("Go.", marking(step), marking({ text: "Done." }));
	return { request: marks[1] - marks[0], firstTool: marks[2] - marks[0], whole: marks.at(-1) - marks[0] };
}

async function measure(name, cwd) {
	const pi = await startFamily({ cwd, piSettings: { defaultTools: ["+spawn_agent"] } });
	// As in use, the parent has done something before it delegates.
	await pi.call("bash", { command: "true" });
	const runs = [];
	for (let run = 0; run <= RUNS; run++) runs.push(await oneRun(pi, CALLS[name], `${name} ${run}`));
	await pi.stop();
	const later = (key) => Math.round(median(runs.slice(1).map((run) => run[key])));
	return { first: Math.round(runs[0].request), later };
}

export default async function () {
	const small = project(100);
	const figures = {};
	for (const name of ["advisor", "scout", "spawn"]) {
		const { first, later } = await measure(name, small);
		Object.assign(figures, { [`${name}FirstMs`]: first, [`${name}Ms`]: later("request") });
	}
	for (const [size, cwd] of Object.entries({ Small: small, Large: project(10_000) })) {
		const { first, later } = await measure("grunt", cwd);
		const worktreeMs = await time(() => git(cwd, "worktree", "add", "--detach", scratch()));
		Object.assign(figures, {
			[`grunt${size}FirstMs`]: first,
			[`grunt${size}Ms`]: later("request"),
			[`grunt${size}FirstToolMs`]: later("firstTool"),
			[`grunt${size}MergedMs`]: later("whole"),
			[`grunt${size}FirstToolInWorktreeAdds`]: ratio(later("firstTool"), worktreeMs),
		});
	}
	return figures;
}
