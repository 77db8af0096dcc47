// npm run demo: the real interface and tools on a throwaway project, with a scripted model in place of a real one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { makeHome, PI } from "../harness/home.ts";
import { call, requestText, startModel, tokens } from "../harness/model.ts";
import { makeRepo, scratch, stopStarted } from "../harness/scratch.ts";
import { BUILDING, FILES, GOAL, PLANNING } from "./sample.ts";

const PAUSE_MS = Number(process.env.DEMO_PAUSE_MS ?? 900);
const INTRODUCTION = "*This is a demo: I am a scripted model. The tools, files and checks are real.*";
const ENDING = "That is the end of my script. Try `/timeline`, `/timeline undo`, `/tokens` or `/pylon`. Ctrl+D quits.";

const [planning, building] = [[...PLANNING], [...BUILDING]];
planning[0] = { ...planning[0], text: `${INTRODUCTION}\n\n${planning[0].text}` };
const { text: outcome } = building.pop();
building.push(
	{
		text: `${outcome}\n\nNow I'll try something that Guard asks about. Either answer is safe here.`,
		...call("bash", { command: "git push" }),
	},
	{ text: ENDING },
);
const stepCount = building.length;

function nextStep(request) {
	if (planning.length) return planning.shift();
	if (building.length < stepCount || requestText(request).includes("The user approved the plan")) {
		return building.shift() ?? { text: ENDING };
	}
	return { ...PLANNING.at(-1), text: "Being scripted, I have only this one plan." };
}

let cached = 0;
const model = await startModel(async (request) => {
	await sleep(PAUSE_MS);
	const step = nextStep(request);
	const size = tokens(request);
	const usage = {
		prompt_tokens: size,
		completion_tokens: tokens(step),
		prompt_tokens_details: { cached_tokens: size > cached ? cached : 0 },
	};
	cached = size;
	return { ...step, usage };
});

const home = makeHome(model.url, {
	model: { id: "scripted-demo" },
	piSettings: { defaultModel: "scripted-demo", quietStartup: "header" },
});
const { TERM, TERM_PROGRAM, COLORTERM, COLORFGBG } = process.env;
const pi = spawn(process.execPath, [PI, "--no-session", `/plan ${GOAL}`], {
	cwd: makeRepo(FILES, join(scratch("demo"), "shop")),
	env: { ...home, TERM, TERM_PROGRAM, COLORTERM, COLORFGBG },
	stdio: "inherit",
});
// Pi handles these signals itself. Outliving it lets the scratch folders be removed.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => pi.kill(signal));
[process.exitCode] = await once(pi, "exit");
await stopStarted();
