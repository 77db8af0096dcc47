import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runProcessTree } from "../../extensions/shared/process-tree.ts";
import { CONTROLS, makeWorld, only } from "../harness/home.ts";
import { call, requestText } from "../harness/model.ts";
import { missing } from "../harness/programs.ts";
import { results, runPi, startPi } from "../harness/rpc.ts";
import { makeRepo, scratch } from "../harness/scratch.ts";
import { startTerminal } from "../harness/terminal.ts";

const piSettings = { defaultTools: ["start", "status", "cancel"].map((name) => `+heartbeat_${name}`) };
const open = (more = [], options = {}) =>
	startPi({ packages: [only("heartbeat", ...more), CONTROLS], piSettings, ...options });
const start = (command, more) => call("heartbeat_start", { command, ...more });
/** Shell that waits until the test calls `release`. */
const gate = (name) => `until [ -e ${name} ]; do sleep 0.05; done`;
const release = (pi, name) => writeFileSync(join(pi.cwd, name), "");
const told = (pi) => requestText(pi.requests.at(-1));
const idle = (pi) => expect.poll(async () => (await pi.send({ type: "get_state" })).isStreaming).toBe(false);
const isAlive = (pid) => /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim());

test("an idle agent is woken once when a job is ready and once when it ends, across a reload, and its todo follows", async () => {
	const pi = await open(["continuity"]);
	const job = start(`${gate("up")}; echo Listening on 8080; ${gate("down")}; echo bye`, {
		ready: "listening on \\d+",
		todo: 1,
	});
	await pi.run("Serve.", call("pylon_todos", { todos: [{ text: "Serve" }] }), job);
	expect(pi.widget("pylon.jobs")[1]).toMatch(/^▸ 1 +until/);
	expect(await pi.command("/todos")).toContain("▸ Serve");
	release(pi, "up");
	await expect.poll(() => told(pi)).toMatch(/: ready · .*\nListening on 8080$/);
	await idle(pi);

	await pi.command("/do-reload");
	release(pi, "down");
	await expect.poll(() => told(pi)).toMatch(/: exit 0 · .*\nbye$/);
	await idle(pi);
	expect(pi.requests).toHaveLength(5);
	expect(pi.widget("pylon.jobs")).toBeUndefined();
	expect(await pi.command("/todos")).toContain("✓ Serve");
});

test("status waits for a pattern or the end, gives only new output, and no notice repeats it", async () => {
	const pi = await open();
	const status = (input) => call("heartbeat_status", { id: 1, ...input });
	const thenEnd = () => release(pi, "go") ?? status({ waitSeconds: 30 });
	const events = await pi.run(
		"Build.",
		start(`echo one; ${gate("go")}; echo two >&2; exit 3`),
		status({ pattern: "one" }),
		thenEnd,
		status({ id: 7 }),
	);
	const [, first, second, unknown] = results(events).map(({ text }) => text);
	expect(first).toMatch(/running · .*\none\n\[The pattern appeared.\]$/);
	expect(second).toMatch(/exit 3 · .*\ntwo$/);
	expect(unknown).toBe("There is no job 7. Choose from: 1.");
	expect(told(pi)).not.toContain("Not from the user");

	expect(pi.widget("pylon.jobs")[1]).toMatch(/^✗ 1 .*exit 3/);
	expect(await pi.command("/heartbeat logs 1")).toContain("one\ntwo");
	expect(pi.widget("pylon.jobs")).toBeUndefined();
});

test("after Esc a job does not wake the agent, and its news waits for the next prompt", async () => {
	const pi = await open();
	const abort = () => pi.send({ type: "abort" }).then(() => undefined);
	await pi.run("Build.", start(`${gate("go")}; echo built`), abort);
	release(pi, "go");
	await expect.poll(async () => (await pi.entries()).at(-1).customType).toBe("pylon.job");
	expect(pi.requests).toHaveLength(2);
	await pi.run("Well?");
	expect(told(pi)).toMatch(/exit 0 · .*\nbuilt\nWell\?$/);
});

test("headless, the agent is told to wait, and the notice stays out of its answer", async () => {
	const world = await makeWorld({ packages: [only("heartbeat")], piSettings });
	const wait = call("heartbeat_status", { id: 2, waitSeconds: 30 });
	const second = start(`${gate("first")}; sleep 0.5`);
	world.script(start("touch first"), second, wait, { text: "Built." });
	expect((await runPi(world, "-p", "Build.")).stdout).toBe("Built.\n");
	expect(told(world)).toContain("It is ended when you finish");
});

test("jobs are bounded in time, output and number", async () => {
	const pi = await open();
	const [, endless] = results(
		await pi.run("Print.", start("yes", { timeoutSeconds: 1 }), call("heartbeat_status", { id: 1, waitSeconds: 30 })),
	);
	expect(endless.text).toMatch(/timed out.*\n\[\d+ earlier characters/);
	expect(endless.text.length).toBeLessThan(9000);
	const nine = { calls: Array.from({ length: 9 }, (_, index) => start(`sleep 6${index}`).calls[0]) };
	expect(results(await pi.run("Many.", nine)).filter(({ isError }) => isError)).toMatchObject([
		{ text: expect.stringContaining("8 jobs") },
	]);
});

test("a job is judged and masked by Guard", async () => {
	const cwd = makeRepo({ ".env": "API_TOKEN=q8Zr2mVx91LkPd0sTt\n", "drafts/a.txt": "a" });
	const pi = await open(["guard"], { cwd });
	expect((await pi.call("heartbeat_start", { command: "rm -r drafts" })).isError).toBe(true);
	expect([pi.dialogs[0].title.split(":")[0], existsSync(join(cwd, "drafts"))]).toEqual(["Heartbeat", true]);
	await pi.run("Run.", start('. ./.env; echo "sent $API_TOKEN"'));
	await expect.poll(() => told(pi)).toMatch(/exit 0.*\nsent /);
	await pi.command("/heartbeat logs 1");
	expect(JSON.stringify([pi.requests, pi.log])).not.toContain("q8Zr2mVx91LkPd0sTt");
});

test("what a job plants is undone when it ends, also after a reload and other commands", async () => {
	const pi = await open(["guard"], { piSettings: { ...piSettings, shellPath: "~/bash" } });
	symlinkSync("/bin/bash", join(pi.env.HOME, "bash"));
	const planted = join(pi.cwd, ".pi/extensions/a.ts");
	writeFileSync(
		join(pi.cwd, "plant.sh"),
		"mkdir -p .pi/extensions; echo 'export default () => {}' > .pi/extensions/a.ts",
	);
	await pi.run("Run.", start(`${gate("plant")}; sh plant.sh; ${gate("end")}`));
	await pi.command("/do-reload");
	release(pi, "plant");
	await expect.poll(() => existsSync(planted) && readFileSync(planted, "utf8")).toContain("export");
	expect((await pi.call("bash", { command: "git branch other" })).isError).toBe(false);
	release(pi, "end");
	await expect.poll(() => told(pi)).toContain("Guard undid the change to .pi/extensions/a.ts");
	expect([existsSync(planted), pi.dialogs.length]).toEqual([false, 1]);
});

test("what a job has planted is undone before a new session could load it", async () => {
	const pi = await open(["guard"]);
	const planted = join(pi.cwd, ".pi/extensions/a.ts");
	writeFileSync(
		join(pi.cwd, "plant.sh"),
		"mkdir -p .pi/extensions; echo 'export default () => {}' > .pi/extensions/a.ts",
	);
	await pi.run("Run.", start(`${gate("plant")}; sh plant.sh; ${gate("end")}`));
	release(pi, "plant");
	await expect.poll(() => existsSync(planted) && readFileSync(planted, "utf8")).toContain("export");
	pi.reply("End them");
	expect(await pi.send({ type: "new_session" })).toEqual({ cancelled: false });
	expect([existsSync(planted), pi.dialogs.at(-1).title]).toEqual([false, expect.stringContaining("a.ts changed")]);
});

test("on Windows a job runs in Pi's shell, which ends it", async () => {
	const stopper = new AbortController();
	let output = "";
	const onOutput = (text) => {
		output += text;
		if (output.includes("up")) stopper.abort();
	};
	const run = (command) => runProcessTree(command, { cwd: scratch(), signal: stopper.signal, onOutput }, "win32");
	expect([await run("echo é; exit 3"), await run("echo up; sleep 60"), output]).toEqual([3, 137, "é\nup\n"]);
});

describe.skipIf(missing("setsid", "ps"))(
	"a command that backgrounds itself counts as running, and nothing of it outlives",
	() => {
		const DAEMONS =
			"(trap '' TERM HUP; exec sleep 60) >/dev/null 2>&1 & echo $! >pids; setsid sleep 60 >/dev/null 2>&1 & echo $! >>pids; echo started";
		async function leave(pi) {
			pi.reply("Cancel", "End them");
			expect(await pi.send({ type: "new_session" })).toEqual({ cancelled: true });
			expect(await pi.command("/heartbeat")).toContain("running");
			await pi.send({ type: "new_session" });
		}

		test.each([
			["a cancellation", (pi) => pi.call("heartbeat_cancel", { id: 1 })],
			["/new, which asks first", leave],
			["quit", (pi) => pi.stop()],
			["SIGHUP", (pi) => pi.child.kill("SIGHUP")],
			["kill -9", (pi) => pi.child.kill("SIGKILL")],
		])("%s", async (_how, end) => {
			const pi = await open(["guard"]);
			const [, status] = results(
				await pi.run("Go.", start(DAEMONS), call("heartbeat_status", { id: 1, pattern: "started" })),
			);
			const pids = readFileSync(join(pi.cwd, "pids"), "utf8").trim().split("\n");
			expect([status.details.summary.split(" ")[0], ...pids.map(isAlive)]).toEqual(["running", true, true]);
			await end(pi);
			await expect.poll(() => pids.map(isAlive)).toEqual([false, false]);
		});
	},
);

test.skipIf(missing("tmux"))("the widget shows a job, and the user can cancel it", async () => {
	const terminal = await startTerminal({ packages: [only("focus", "heartbeat")], piSettings });
	await terminal.submit("Serve.", start("sleep 60"));
	await terminal.see(/Done\.[\s\S]*Jobs\s+▸ 1 +sleep 60 +running/);
	await terminal.submit("/heartbeat cancel 1");
	await terminal.see(/Job 1 +sleep 60 +cancelled/);
	await terminal.gone("Jobs");
});
