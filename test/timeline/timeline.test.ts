import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, globSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { extension, makeWorld, only } from "../harness/home.ts";
import { call, requestText } from "../harness/model.ts";
import { missing } from "../harness/programs.ts";
import { notices, startPi } from "../harness/rpc.ts";
import { git, makeRepo, scratch, writeFiles } from "../harness/scratch.ts";
import { startTerminal } from "../harness/terminal.ts";
import { held, startFamily } from "../shared/children/family.ts";
import { diskState } from "../shared/tree/disk.ts";

const PROBE = `export default (pi) => {
	pi.registerCommand("ask", { async handler(typed, ctx) {
		const [name, question] = JSON.parse(typed);
		const responders = [];
		pi.events.emit("pylon.v1.timeline." + name, responders);
		ctx.ui.notify(JSON.stringify(await responders[0](question)));
	} });
	pi.registerCommand("go", { handler: (id, ctx) => ctx.navigateTree(id) });
	let vetoes = false;
	pi.registerCommand("veto", { handler: async () => void (vetoes = true) });
	pi.on("session_before_tree", () => ({ cancel: vetoes }));
};`;
const sh = (command) => call("bash", { command });
const start = (cwd, options) => startPi({ cwd, packages: [only("timeline"), extension(PROBE)], ...options });
const read = (pi, path) => readFileSync(join(pi.cwd, path), "utf8");
const prompts = async (pi) =>
	(await pi.send({ type: "get_messages" })).messages.filter(({ role }) => role === "user").length;
const promptId = async (pi, index) => (await pi.entries()).filter(({ message }) => message?.role === "user")[index].id;
const lastCard = (pi) => pi.dialogs.at(-1).title;

function choose(pi, command, ...replies) {
	pi.reply(...replies);
	return pi.command(command);
}

test("undo takes back prompts one by one, leaves the user's changes, and redo is exact", async () => {
	const pi = await start(makeRepo({ a: "a0\n", b: "b0\n" }));
	await pi.run("First change,\n  please", sh("echo a1 > a; echo b1 > b; mkdir d; echo new > d/new"));
	await pi.run("Second change", sh("echo a2 > a; git add -A; git commit -qm Work"));
	await pi.run("Just talk");
	git(pi.cwd, "commit", "-q", "--amend", "-m", "Amended");
	git(pi.cwd, "reflog", "expire", "--expire=now", "--all");
	git(pi.cwd, "gc", "-q", "--prune=now");
	writeFiles(pi.cwd, { b: "mine\n" });
	const repository = () => [
		readFileSync(join(pi.cwd, ".git/index")),
		git(pi.cwd, "log", "--all"),
		git(pi.cwd, "count-objects"),
	];
	const [files, before] = [diskState(pi.cwd), repository()];

	expect((await pi.send({ type: "get_state" })).sessionName).toBe("First change, please");
	expect(await pi.command("/timeline list")).toMatch(
		/1 {2}before “First change, please”.*\n2 {2}after “First.*3 files \+3 −2\n3 {2}after “Second change”.*1 file \+1 −1/,
	);
	expect(await pi.command("/timeline diff 3")).toContain("a\n@@ -1 +1 @@\n-a1\n+a2");
	expect(await pi.command("/timeline diff 9")).toContain('no checkpoint "9". Use a number from 1 to');

	await choose(pi, "/timeline undo", "Cancel");
	expect(diskState(pi.cwd)).toEqual(files);
	await choose(pi, "/timeline undo", "Files —");
	expect(read(pi, "a")).toBe("a1\n");
	await choose(pi, "/timeline undo", "Files —");
	expect(lastCard(pi)).toMatch(/Left alone:\n= b {2}changed since/);
	expect([read(pi, "a"), read(pi, "b"), existsSync(join(pi.cwd, "d"))]).toEqual(["a0\n", "mine\n", false]);
	expect(await pi.command("/timeline undo")).toBe("There is nothing to undo.");
	for (const _ of [1, 2]) await choose(pi, "/timeline redo", "Files");
	expect([diskState(pi.cwd), repository()]).toEqual([files, before]);
	expect(await pi.command("/timeline redo")).toBe("There is nothing to redo.");
	await pi.run("Go on");
	expect(requestText(pi.requests.at(-1))).toContain("The user changed files with /timeline (undoing “Second change”)");

	const { tree } = (await pi.entries()).find(({ data }) => data?.kind === "result").data;
	const [store] = globSync(join(pi.agentDir, "pylon/trees/v1/*-*"));
	expect(git(store, "cat-file", "-t", tree)).toBe("tree\n");
	await choose(pi, "/timeline clear", "Delete");
	expect(() => git(store, "cat-file", "-t", tree)).toThrow();
	expect(await pi.command("/timeline list")).toContain("no checkpoints yet");
});

test("restore singles out others' changes, spares what no checkpoint holds, and moves the conversation", async () => {
	const pi = await start(
		writeFiles(scratch(), { ".gitignore": "db\n", db: "rows", a: "a0", log: "old", ".env": "K=1" }),
	);
	const first = await pi.run("Change", sh("echo log > .gitignore; echo a1 > a; echo new > log; echo K=2 > .env"));
	expect(notices(first)).toBe("Checkpoints skip .env (secret).");
	writeFiles(pi.cwd, { notes: "mine" });
	expect(notices(await pi.run("More", sh("echo a2 > a")))).toBe("");
	const files = diskState(pi.cwd);

	await choose(pi, "/timeline restore 1", "Files and");
	expect(lastCard(pi)).toMatch(/another program since.*\n− notes {2}delete\nWill change:\n~ .gitignore\n~ a\n/);
	expect(lastCard(pi)).toMatch(/= db {2}ignored at the time\n= .env {2}not in a checkpoint\n= log {2}something/);
	expect(["a", "db", "log", ".env"].map((path) => read(pi, path))).toEqual(["a0", "rows", "new\n", "K=2\n"]);
	expect(await prompts(pi)).toBe(0);
	await choose(pi, "/timeline redo", "Files and");
	expect([diskState(pi.cwd), await prompts(pi)]).toEqual([files, 2]);

	const editMeanwhile = () => writeFiles(pi.cwd, { a: "typed just now" }) && "Files and";
	expect(await choose(pi, "/timeline restore 1", editMeanwhile)).toContain("a: it has just been changed. Nothing was");
	const edited = { ...files, a: expect.stringContaining("typed just now") };
	expect([diskState(pi.cwd), await prompts(pi)]).toEqual([edited, 2]);
	await pi.command("/veto");
	expect(await choose(pi, "/timeline restore 1", "Files and")).toContain("conversation could not be moved");
	expect([diskState(pi.cwd), await prompts(pi)]).toEqual([edited, 2]);
});

test("/tree and /fork offer the files, in a linked worktree during a merge", async () => {
	const main = makeRepo({ a: "base\n" });
	const cwd = join(scratch(), "linked");
	git(main, "worktree", "add", "-q", "-b", "side", cwd);
	for (const folder of [main, cwd]) git(writeFiles(folder, { a: `${folder}\n` }), "commit", "-qam", "Diverge");
	expect(() => git(cwd, "merge", "main")).toThrow();
	const pi = await start(cwd);
	const conflict = read(pi, "a");
	await pi.run("One", sh("echo 1 > a"));
	await pi.run("Two", sh("echo 2 > a"));
	const end = (await pi.entries()).findLast(({ message }) => message?.role === "assistant").id;

	await choose(pi, `/go ${await promptId(pi, 1)}`, "Bring");
	expect([read(pi, "a"), await prompts(pi)]).toEqual(["1\n", 1]);
	await choose(pi, `/go ${end}`, "Bring");
	expect([read(pi, "a"), await prompts(pi)]).toEqual(["2\n", 2]);
	await choose(pi, "/timeline fork 2", "Fork, with");
	expect([read(pi, "a"), await prompts(pi)]).toEqual(["1\n", 1]);
	pi.reply("Bring");
	await pi.send({ type: "fork", entryId: await promptId(pi, 0) });
	expect([read(pi, "a"), git(cwd, "status", "--porcelain")]).toEqual([conflict, "UU a\n"]);
	await choose(pi, "/timeline redo", "Files");
	expect([read(pi, "a"), pi.dialogs.length]).toEqual(["1\n", 5]);
});

test("two Pi processes share a repository with no commit, and a killed one does no harm", async () => {
	const cwd = writeFiles(scratch(), Object.fromEntries(Array.from({ length: 1500 }, (_, n) => [`bulk/${n}`, `${n}`])));
	git(cwd, "init", "-q");
	const world = await makeWorld({ cwd, packages: [only("timeline"), extension(PROBE)] });
	const [killed, one, two] = await Promise.all([1, 2, 3].map(() => startPi({ world })));
	const stores = join(world.agentDir, "pylon/trees/v1");
	const hasIndex = () =>
		existsSync(stores) && readdirSync(stores, { recursive: true }).some((path) => /indexes\/./.test(path));
	killed.command('/ask ["checkpoint", "now"]').catch(String);
	await expect.poll(hasIndex, { interval: 2, timeout: 30_000 }).toBe(true);
	killed.child.kill("SIGKILL");
	await once(killed.child, "exit");

	expect(await Promise.all([one, two].map((pi) => pi.command('/ask ["checkpoint", "now"]')))).toEqual(["true", "true"]);
	await one.run("One", sh("echo 1 > one; rm bulk/7"));
	await two.run("Two", sh("echo 2 > two"));
	await choose(one, "/timeline undo", "Files —");
	expect([existsSync(join(cwd, "one")), read(one, "two"), read(one, "bulk/7")]).toEqual([false, "2\n", "7"]);

	writeFiles(cwd, { fresh: "x", ".env": "K=1" });
	const paths = ["fresh", "two", ".env", "bulk", "../outside"].map((path) => join(cwd, path));
	expect(JSON.parse(await two.command(`/ask ${JSON.stringify(["holds", paths])}`))).toEqual(paths.slice(0, 2));
	rmSync(paths[0]);
	const [, number] = /(\d+) {2}before a command that may delete fresh/.exec(await two.command("/timeline list"));
	await choose(two, `/timeline restore ${number}`, "Files —");
	expect(read(two, "fresh")).toBe("x");
});

test("after a crash, undo takes back the prompt that was cut off, but not what changed long after", async () => {
	const first = await start(makeRepo());
	await first.run("Good", sh("echo 1 > good"));
	const gate = held();
	const lost = first.run("Cut off", sh("echo 2 > half"), gate.step);
	await gate.reached;
	first.child.kill("SIGKILL");
	await expect(lost).rejects.toThrow("Pi exited");
	const inAnHour = new Date(Date.now() + 3_600_000);
	utimesSync(join(writeFiles(first.cwd, { mine: "3" }), "mine"), inAnHour, inAnHour);

	const pi = await startPi({ world: first.world, args: ["--continue"] });
	await choose(pi, "/timeline undo", "Files —");
	expect(lastCard(pi)).toMatch(/Undo “Cut off”.*half.*mine.*changed since/s);
	expect(["good", "half", "mine"].map((path) => existsSync(join(pi.cwd, path)))).toEqual([true, false, true]);
});

test("a run that a tool ends is not taken for a crash", async () => {
	const ender = extension(`export default (pi) => pi.registerTool({ name: "end", label: "End", description: "Ends",
		parameters: { type: "object", properties: {} }, execute: async () => ({ content: [], details: {}, terminate: true }) });`);
	const first = await start(makeRepo(), { packages: [only("timeline"), ender] });
	await first.call("end", {});
	await first.stop();
	writeFiles(first.cwd, { mine: "1" });
	const pi = await startPi({ world: first.world, args: ["--continue"] });
	expect(await pi.command("/timeline undo")).toBe("There is nothing to undo.");
});

test("undo leaves an open database and the files beside it, and brings back a closed one with its log", async () => {
	const pi = await start(makeRepo({ ".gitignore": "ignored.db\n" }));
	const open = (name) => new Database(join(pi.cwd, name));
	const [ignored, kept] = ["ignored.db", "kept.db"].map((name) =>
		open(name).exec("PRAGMA journal_mode = WAL; CREATE TABLE t (n)"),
	);
	const insert = () => {
		for (const database of [ignored, kept]) database.exec("INSERT INTO t VALUES (1)");
		return { text: "Done." };
	};
	const rows = (name) =>
		execFileSync(
			process.execPath,
			["-p", `new (require("node:sqlite").DatabaseSync)("${name}").prepare("SELECT * FROM t").all().length`],
			{ cwd: pi.cwd, encoding: "utf8", stdio: "pipe" },
		).trim();
	await pi.run("Insert", sh(`echo 1 > code; touch ${"n".repeat(255)}`), insert);
	await choose(pi, "/timeline undo", "Files —");
	expect(lastCard(pi)).toMatch(/code.*Left alone:\s+= kept\.db-wal.*database in use/s);
	expect(lastCard(pi)).not.toMatch(/ignored\.db|-shm/);
	insert();
	expect([rows("ignored.db"), rows("kept.db")]).toEqual(["2", "2"]);

	ignored.close();
	await pi.run("Empty it", sh("true"), () => void kept.exec("DELETE FROM t").close());
	await choose(pi, "/timeline undo", "Files —");
	expect(rows("kept.db")).toBe("2");
});

test("what a background child changes between prompts can be undone, and has to pass the checks", async () => {
	const pi = await startFamily({
		on: ["timeline", "verify", "spawn"],
		settings: { "verify.checks": ["true"] },
		piSettings: { defaultTools: ["bash", "spawn_agent"] },
	});
	const gate = held();
	pi.world.child("Write", gate.step);
	const input = { action: "create", prompt: "Write.", name: "writer", model: "script/small", background: true };
	await pi.call("spawn_agent", input);
	await gate.reached;
	const settled = once(pi.events, "agent_settled");
	gate.release(sh("echo 1 > code.js"));
	await settled;
	expect(requestText(pi.requests.at(-1))).toContain("Call verify");
	expect(pi.status("pylon.verify")).toBe("unverified");
	await choose(pi, "/timeline undo", "Files —");
	expect(lastCard(pi)).toMatch(/Undo “agent \w+: writer”.*code\.js/s);
	expect(existsSync(join(pi.cwd, "code.js"))).toBe(false);
});

test("only the first change waits for the first capture, and Esc ends the wait", async () => {
	const world = await makeWorld({ packages: [only("timeline", "verify")] });
	const real = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
	const bin = writeFiles(scratch(), {
		git: `#!/bin/sh\nuntil [ -e "$0.go" ]; do sleep 0.05; done\nexec ${real} "$@"\n`,
	});
	chmodSync(join(bin, "git"), 0o755);
	const pi = await startPi({ world: { ...world, env: { ...world.env, PATH: `${bin}:${world.env.PATH}` } } });
	const run = pi.run("Change", call("read", { path: "README.md" }), call("write", { path: "a", content: "1" }));
	const isWaiting = () => pi.log.some(({ toolName }) => toolName === "write") && pi.status("pylon.timeline");
	await expect.poll(isWaiting, { timeout: 30_000 }).toBe("taking a checkpoint…");
	await pi.send({ type: "abort" });
	await run;
	expect(existsSync(join(pi.cwd, "a"))).toBe(false);
	writeFiles(bin, { "git.go": "" });
	expect(await pi.command("/timeline list")).toContain("before “Change”");
});

test("the home folder is declined, once", async () => {
	const world = await makeWorld({ packages: [only("timeline")] });
	const pi = await startPi({ world: { ...world, cwd: world.env.HOME } });
	expect(notices(await pi.run("One", sh("echo 1 > a")))).toContain("because it is your home folder");
	expect(notices(await pi.run("Two", sh("echo 2 > a")))).toBe("");
	expect([read(pi, "a"), existsSync(join(world.agentDir, "pylon/trees"))]).toEqual(["2\n", false]);
});

describe.skipIf(missing("tmux"))("in a terminal", () => {
	test("the browser previews a verified checkpoint, and restores another", async () => {
		const cwd = makeRepo({ "sum.js": "old line\n", Makefile: "test:\n\t@test -s sum.js\n" });
		const terminal = await startTerminal({ cwd, packages: [only("focus", "timeline", "verify")] });
		await terminal.submit("Rewrite the sum", sh("echo new line > sum.js"), call("verify"), { text: "All done." });
		await terminal.see("All done.");
		await terminal.gone("Working");
		await terminal.submit("/timeline");
		await terminal.dialog(/after “Rewrite the sum”.*✓ verified · 1 file \+1 −1[\s\S]*-old line[\s\S]*\+new line/);
		terminal.press("Down", "Enter");
		await terminal.dialog(/Restore checkpoint 1[\s\S]*~ sum.js/);
		terminal.press("Enter");
		await terminal.see(/Restored 1 file[\s\S]*checks stale/);
		expect(read(terminal, "sum.js")).toBe("old line\n");
	});
});
