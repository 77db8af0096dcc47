// What checkpoints and the gate add to a prompt, in generated repositories. Times are in `git status` runs.
import { setTimeout as sleep } from "node:timers/promises";
import { only } from "../harness/home.ts";
import { call } from "../harness/model.ts";
import { startPi } from "../harness/rpc.ts";
import { git, makeRepo } from "../harness/scratch.ts";
import { medianMs, ratio, time } from "./measure.ts";

const source = (file) => Array.from({ length: 60 }, (_, line) => `export const v${line} = ${file * line};\n`).join("");

const editingPrompt = (pi) => (round) =>
	pi.run(
		`Change ${round}.`,
		call("write", { path: `note-${round}.md`, content: `${Math.random()}\n` }),
		call("bash", { command: `echo more >> note-${round}.md` }),
	);

async function measure(files) {
	const paths = Array.from({ length: files }, (_, file) => [`p${file % 40}/d${file % 1000}/f${file}.js`, source(file)]);
	const cwd = makeRepo(Object.fromEntries(paths));
	// Git reads again every file that is as new as its index.
	await sleep(2100);
	git(cwd, "status");
	const statusMs = await medianMs(7, () => git(cwd, "status", "--porcelain"));
	const bareMs = await medianMs(9, editingPrompt(await startPi({ cwd, packages: [] })));
	const pi = await startPi({ cwd, packages: [only("timeline", "verify")] });
	await pi.send({ type: "get_state" });
	const firstMs = await time(() => editingPrompt(pi)("first"));
	const promptMs = await medianMs(9, editingPrompt(pi));
	pi.reply("Files");
	const undoMs = await time(() => pi.command("/timeline undo"));
	await pi.stop();
	const next = await startPi({ world: pi.world });
	await next.send({ type: "get_state" });
	const nextMs = await time(() => editingPrompt(next)("next"));
	return {
		[`gitStatusMs, ${files} files`]: Math.round(statusMs),
		[`firstPromptEver, ${files} files`]: ratio(firstMs - bareMs, statusMs),
		[`firstPromptOfLaterSession, ${files} files`]: ratio(nextMs - bareMs, statusMs),
		[`editingPrompt, ${files} files`]: ratio(promptMs - bareMs, statusMs),
		[`undo, ${files} files`]: ratio(undoMs, statusMs),
	};
}

export default async () => ({ ...(await measure(8000)), ...(await measure(80_000)) });
