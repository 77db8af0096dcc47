import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CONTROLS, extension, makeWorld, only } from "../harness/home.ts";
import { call, requestText } from "../harness/model.ts";
import { missing } from "../harness/programs.ts";
import { notices, results, runPi, startPi } from "../harness/rpc.ts";
import { makeRepo } from "../harness/scratch.ts";
import { startTerminal } from "../harness/terminal.ts";

const packages = [only("continuity"), CONTROLS];
const PLAN = {
	goal: "Greet",
	approach: "A new file.",
	acceptance: ["It says hello"],
	steps: ["Write hello.txt", "Read it back"],
};
const submit = call("submit_plan", PLAN);
const write = call("write", { path: "hello.txt", content: "hello\n" });
const finish = call("pylon_todos", { todos: [1, 2].map((id) => ({ id, status: "done" })) });
const isWritten = (pi) => existsSync(join(pi.cwd, "hello.txt"));

const THIRD_PARTY = `export default function (pi) {
	const tool = (name, more) => pi.registerTool({ name, label: name, description: name, parameters: { type: "object", properties: {} },
		execute: async () => ({ content: [{ type: "text", text: "ran" }] }), ...more });
	tool("deploy");
	tool("weather", { annotations: { readOnlyHint: true } });
}`;

test("plan mode blocks whatever could change something, nested or unknown, across a reload and /tree", async () => {
	const pi = await startPi({
		packages: [...packages, extension(THIRD_PARTY)],
		piSettings: { defaultTools: ["+codemode"] },
	});
	await pi.run("Hello.");
	const beforePlan = (await pi.entries()).at(-1).id;
	await pi.command("/plan");
	await pi.command("/do-reload");
	const nested = call("codemode", { code: 'await tools.write({ path: "hello.txt", content: "x" })' });
	const steps = [
		write,
		call("bash", { command: "touch hello.txt" }),
		call("deploy"),
		nested,
		call("weather"),
		call("read", { path: "README.md" }),
	];
	const outcomes = results(await pi.run("Try.", ...steps)).map(({ name, text }) => [
		name,
		text.includes("Plan mode blocks"),
	]);
	expect(Object.fromEntries(outcomes)).toEqual({
		write: true,
		bash: true,
		deploy: true,
		codemode: true,
		weather: false,
		read: false,
	});
	expect(isWritten(pi)).toBe(false);
	expect(pi.requests.at(-1).tools.map((tool) => tool.function.name)).toContain("submit_plan");

	await pi.command(`/do-tree ${beforePlan}`);
	expect(pi.status("pylon.mode")).toBeUndefined();
	await pi.run("Now.", write);
	expect(isWritten(pi)).toBe(true);
});

describe("a fresh context holds the plan and the user's words, nothing else, and is cached from its first request", () => {
	const exploring = [{ text: "Exploring at length.", ...call("read", { path: "notes.md" }) }, submit];

	test.each(["the card", "/plan approve"])("approved by %s", async (route) => {
		const pi = await startPi({ packages, cwd: makeRepo({ "notes.md": "planning clutter\n" }) });
		await pi.run("Répondez en français.");
		if (route === "the card") pi.reply("Approve with a fresh");
		await pi.run("/plan Add a greeting", ...exploring, write, finish);
		if (route !== "the card") await pi.run("/plan approve", write, finish);

		const [first, second] = pi.requests.slice(3);
		for (const kept of ["Répondez en français.", "Add a greeting", "It says hello", "1. [pending] Write hello.txt"]) {
			expect(requestText(first)).toContain(kept);
		}
		expect(requestText(pi.requests.at(-1))).not.toMatch(/planning clutter|Exploring/);
		expect(second.messages.slice(0, first.messages.length)).toEqual(first.messages);
		expect(isWritten(pi)).toBe(true);
		expect(await pi.command("/plan status")).toContain("complete");
	});
});

test("the user can ask for changes, edit the plan without losing a bad edit, and approve in the current context", async () => {
	const pi = await startPi({ packages });
	const broken = ({ prefill }) => `${prefill}\n## Extra\n- Sign it`;
	const mended = ({ prefill }) => prefill.replace("## Extra\n", "");
	pi.reply("Ask for changes", "Make it shorter", "Edit the plan", broken, mended, "Approve in this context");
	await pi.run("/plan Greet", submit, submit, write);
	const last = pi.requests.at(-1);
	expect(requestText(last)).toMatch(/Make it shorter[\s\S]*3\. \[pending\] Sign it/);
	expect(last.messages.slice(0, pi.requests[0].messages.length)).toEqual(pi.requests[0].messages);
	expect(pi.dialogs[4].title).toContain('"## Extra" is not a section');
	expect(pi.status("pylon.mode")).toBe("build 0/3");
});

test("a dismissed plan waits, and the commands deny, approve, replan and cancel it", async () => {
	const pi = await startPi({ packages });
	expect(await pi.command("/plan approve")).toContain("No plan is waiting");
	expect(await pi.command("/plan review the parser", submit)).toContain("waiting for /plan approve");
	expect(await pi.command("/plan aprove")).toContain("Did you mean /plan approve?");
	expect(await pi.command("/plan approve current")).toContain("Did you mean /plan approve-current?");
	expect(pi.requests).toHaveLength(1);
	expect(await pi.command("/plan deny")).toBe("Usage: /plan deny <feedback>");
	await pi.run("/plan deny Use fewer steps", submit);
	expect(requestText(pi.requests.at(-1))).toContain("Use fewer steps");

	await pi.run("/plan approve-current", call("pylon_todos", { todos: [{ id: 1, status: "done" }] }));
	await pi.run("/plan Think again", call("submit_plan", { ...PLAN, goal: "Wave" }));
	await pi.command("/plan cancel");
	expect(await pi.command("/plan status")).toMatch(/approved\nGreet[\s\S]*✓ Write hello.txt\n○ Read it back/);
	await pi.command("/plan cancel");
	expect(await pi.command("/todos")).toBe("There are no todos.");
});

test("a command overtakes an approval that is under way, and a card that is open", async () => {
	const pi = await startPi({ packages });
	await pi.run("/plan Greet", submit);
	await Promise.all([pi.run("/plan approve"), pi.run("/plan cancel")]);
	expect([pi.status("pylon.mode"), pi.requests.length]).toEqual([undefined, 1]);

	const neverAnswer = () => pi.send({ type: "prompt", message: "/plan approve" }).then(() => Promise.race([]));
	pi.reply(neverAnswer);
	await pi.run("/plan Greet", submit, write);
	await expect.poll(() => isWritten(pi)).toBe(true);
	expect(requestText(pi.requests.at(-1)).match(/The user approved the plan/g)).toHaveLength(1);
});

test("a run that /plan approve starts gets its notes after a reload, and can be undone to the waiting plan", async () => {
	const files = { ".pi/agent/pylon/notes/user/polite.md": "---\nchanges: hello.txt\n---\nSay please.\n" };
	const pi = await startPi({ packages: [only("continuity", "timeline"), CONTROLS], files });
	await pi.run("/plan Greet", submit);
	await pi.command("/do-reload");
	const [held, written] = results(await pi.run("/plan approve-current", write, write));
	expect([held.text, written.isError]).toEqual([expect.stringContaining("Held back"), false]);
	pi.reply("Files and conversation");
	await pi.command("/timeline undo");
	expect(pi.dialogs.at(-1).title).toContain("Undo “Plan: Greet”?");
	expect([isWritten(pi), pi.status("pylon.mode")]).toEqual([false, "plan waiting"]);
});

test("a review gets the criteria and the real diff since approval", async () => {
	const pi = await startPi({ packages });
	await pi.run("Earlier work.", call("write", { path: "earlier.txt", content: "earlier\n" }));
	pi.reply("Approve in this context");
	await pi.run("/plan Greet", submit, call("bash", { command: "echo by-the-shell > hello.txt" }), finish);
	await pi.run("/plan review");
	const review = requestText({ messages: pi.requests.at(-1).messages.slice(-1) });
	expect(review).toMatch(/It says hello[\s\S]*\+by-the-shell/);
	expect(review).not.toContain("earlier.txt");
});

test("the planner and the executor take their turns, and an unavailable one is an error", async () => {
	const pi = await startPi({ packages, settings: { "continuity.plannerModel": "script/gone" } });
	expect(await pi.command("/plan Greet")).toMatch(/planner model is unavailable.*script\/gone/);
	expect(await pi.command("/continuity executor script/nothing")).toContain("no model");
	expect(pi.requests).toEqual([]);

	pi.reply("script/small", "Approve in this context");
	expect(await pi.command("/continuity planner")).toMatch(/planner +script\/small/);
	await pi.run("/plan Greet", submit, finish);
	expect(pi.requests.splice(0).map(({ model }) => model)).toEqual(["small", "main", "main"]);

	await pi.command("/continuity planner reset");
	await pi.command("/continuity executor script/small");
	pi.reply("Approve with a fresh");
	expect(notices(await pi.run("/plan Greet again", submit, finish))).toContain("Plan complete");
	await pi.run("Thanks.");
	expect(pi.requests.map(({ model }) => model)).toEqual(["main", "small", "small", "main"]);
});

test("headless, the plan is printed and a second command approves it", async () => {
	const world = await makeWorld({ packages });
	world.script(submit, write, finish, { text: "Greeted." });
	const { stdout, stderr } = await runPi(world, "-p", "/todos", "/plan Greet", "/plan approve");
	expect(stdout).toMatch(/^There are no todos.\nPlan · waiting for \/plan approve[\s\S]*It says hello\nGreeted\.\n$/);
	expect(stderr).toMatch(/^Plan complete.*\n$/);
	expect(readFileSync(join(world.cwd, "hello.txt"), "utf8")).toBe("hello\n");
});

test.skipIf(missing("tmux"))("the shortcut enters and leaves plan mode", async () => {
	const terminal = await startTerminal({ packages: [only("focus", "continuity")] });
	terminal.press("C-M-p");
	await terminal.see("· plan mode");
	terminal.press("C-M-p");
	await terminal.see("· build");
});
