// The whole bundle when the machine or the moment is wrong: the work goes on, and each message names the cause.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CONTROLS, makeWorld, ROOT } from "../harness/home.ts";
import { call } from "../harness/model.ts";
import { missing } from "../harness/programs.ts";
import { notices, results, startPi } from "../harness/rpc.ts";
import { makeRepo, scratch } from "../harness/scratch.ts";
import { startTerminal } from "../harness/terminal.ts";
import { startFamily } from "../shared/children/family.ts";
import { work } from "./work.ts";

const packages = [ROOT, CONTROLS];
const drafts = () => makeRepo({ "drafts/a.txt": "a" });
const remove = call("bash", { command: "rm -r drafts" });

test("without Git", async () => {
	const bin = scratch("bin");
	symlinkSync(execFileSync("which", ["bash"], { encoding: "utf8" }).trim(), join(bin, "bash"));
	const pi = await startPi({ env: { PATH: bin } });
	expect(notices(await work(pi))).toMatch(/No checkpoints.*Git/);
	expect(await pi.command("/pylon doctor")).toMatch(/Timeline: .*Git.*\n +Fix:/);
});

test("with a store that cannot be written", async () => {
	const pi = await startPi({ files: { ".pi/agent/pylon": "a file, not a folder" } });
	expect(notices(await work(pi))).toMatch(/No checkpoints.*ENOTDIR/);
	expect(await pi.command("/pylon doctor")).toMatch(/Core: Cannot write/);
});

test.skipIf(missing("bwrap"))("with the store on a full disk", async () => {
	const world = await makeWorld({ cwd: makeRepo({ "notes.txt": "kept\n" }) });
	const store = join(world.agentDir, "pylon");
	const onSmallDisk = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--size", "4096", "--tmpfs", store];
	const pi = await startPi({ world, launcher: [...onSmallDisk, "sh", "-c", 'echo > "$0/filler"; exec "$@"', store] });
	const events = await pi.run("Edit.", call("edit", { path: "notes.txt", edits: [{ oldText: "kept", newText: "x" }] }));
	expect(notices(events)).toMatch(/No checkpoints.*no space left/is);
	expect(results(events)[0].text).toMatch(/no space left.*Nothing was changed/);
	expect(readFileSync(join(pi.cwd, "notes.txt"), "utf8")).toBe("kept\n");
	expect(await pi.command("/pylon doctor")).toMatch(/Core: The disk of .* is full.*Timeline: .*Fix: Free some space/s);
});

test("with every stored file damaged", async () => {
	const first = await startPi({ cwd: drafts() });
	await work(first);
	first.reply("Allow in this project");
	await first.run("Delete.", remove);
	await first.command("/discover-index refresh");
	await first.stop();
	const files = readdirSync(join(first.agentDir, "pylon"), { recursive: true, withFileTypes: true }).filter((entry) =>
		entry.isFile(),
	);
	for (const { parentPath, name } of files) {
		execFileSync("chmod", ["u+w", join(parentPath, name)]);
		writeFileSync(join(parentPath, name), "damaged ".repeat(99));
	}

	const pi = await startPi({ world: first.world, args: ["--continue"] });
	await work(pi);
	expect((await pi.call("code_search", { query: "three" })).text).toContain("a.txt");
	expect(await pi.command("/pylon doctor")).toMatch(/approvals\.json.*\n +Fix:/);
});

test.each([
	["a new session", (pi) => pi.send({ type: "new_session" })],
	["Esc", (pi) => pi.send({ type: "abort" })],
])("%s with a card open refuses it, and no handler doubles", async (_moment, interrupt) => {
	const pi = await startPi({ packages, cwd: drafts() });
	const interrupted = Promise.withResolvers();
	pi.reply(() => new Promise(() => interrupted.resolve(interrupt(pi))));
	pi.script(remove);
	await pi.send({ type: "prompt", message: "Delete." });
	await interrupted.promise;
	await expect.poll(async () => (await pi.send({ type: "get_state" })).isStreaming).toBe(false);

	await pi.run("Again.", remove);
	expect([pi.dialogs.length, existsSync(join(pi.cwd, "drafts"))]).toEqual([2, true]);
	await work(pi);
});

test("a killed Pi takes a running check and a child's command with it", async () => {
	const [check, task] = [`sleep 61.${process.pid}`, `sleep 62.${process.pid}`];
	const pi = await startFamily({ settings: { "verify.checks": [check] } });
	pi.world.child("Wait", call("bash", { command: task }));
	await pi.call("search_tools", { query: "spawn_agent" });
	await pi.call("spawn_agent", { action: "create", prompt: "Wait.", model: "script/small", background: true });
	pi.command("/verify again").catch(String);
	const running = () =>
		execFileSync("ps", ["-Ao", "args="], { encoding: "utf8" })
			.split("\n")
			.filter((line) => [check, task].includes(line.trim()));
	await expect.poll(running).toHaveLength(2);
	pi.child.kill("SIGKILL");
	await expect.poll(running).toEqual([]);
});

test("a reload with a card open leaves the files as they are", async () => {
	const pi = await startPi({ packages });
	await work(pi);
	const reloaded = Promise.withResolvers();
	pi.reply(() => new Promise(() => reloaded.resolve(pi.send({ type: "prompt", message: "/do-reload" }))));
	await pi.send({ type: "prompt", message: "/timeline undo" });
	await reloaded.promise;
	expect([pi.dialogs.length, existsSync(join(pi.cwd, "a.txt"))]).toEqual([1, true]);
});

describe.skipIf(missing("tmux"))("in a terminal", () => {
	test("after kill -9 with the plan's card open, the plan is still waiting and nothing can be changed", async () => {
		const world = await makeWorld();
		const terminal = await startTerminal({ world, columns: 80, rows: 24, args: ["--tui-mode", "regular"] });
		await terminal.submit(
			"/plan Greet",
			call("submit_plan", { goal: "Greet", approach: "Say it.", acceptance: [], steps: ["Say hello"] }),
		);
		await terminal.dialog("Approve with a fresh context");
		process.kill(Number(terminal.tmux("display", "-p", "#{pane_pid}")), "SIGKILL");

		const pi = await startPi({ world, args: ["--continue"] });
		expect(await pi.command("/plan status")).toMatch(/waiting[\s\S]*Say hello/);
		expect((await pi.call("write", { path: "a.txt", content: "" })).text).toContain("Plan mode");
	});

	test("doctor fits one screen", async () => {
		const terminal = await startTerminal({ columns: 80, rows: 24 });
		await terminal.submit("/pylon doctor");
		expect(await terminal.see(/Papercut +0 open/)).toMatch(/Pylon \d.*problem/);
	});
});
