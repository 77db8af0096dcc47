import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { extension } from "../harness/home.ts";
import { call, requestText } from "../harness/model.ts";
import { runPi } from "../harness/rpc.ts";
import { git, makeRepo, scratch, writeFiles } from "../harness/scratch.ts";
import { held, lastText, startFamily } from "../shared/children/family.ts";

const LINES = "1\n2\n3\n4\n5\n6\n7\n";
const bash = (command) => call("bash", { command });
const write = (path, content) => call("write", { path, content });
const read = (cwd, path) => readFileSync(join(cwd, path), "utf8");
const worktrees = ({ agentDir }) => readdirSync(join(agentDir, "pylon/grunt/worktrees"));
const gitState = (cwd) => [
	git(cwd, "for-each-ref"),
	git(cwd, "worktree", "list"),
	readFileSync(join(cwd, ".git/index")),
];
const patchId = ({ text }) => /patches apply (\w+)/.exec(text)[1];

test("a worker starts from the present state, is confined, repairs its checks and is merged", async () => {
	const cwd = makeRepo({
		".gitignore": "node_modules/\n",
		"package.json": JSON.stringify({ scripts: { test: "node test.js" } }),
		"test.js": `require("fs").writeFileSync("report.out", ""); require("assert").equal(require("own") + require("dep"), 3);`,
		"packages/own/index.js": "module.exports = 0;",
		"list.txt": LINES,
	});
	writeFiles(cwd, { "node_modules/dep/index.js": "module.exports = 1;", "staged.txt": "staged", "loose.txt": "loose" });
	symlinkSync("../packages/own", join(cwd, "node_modules/own"));
	git(cwd, "add", "staged.txt");
	git(cwd, "config", "commit.gpgSign", "true");
	const before = gitState(cwd);
	const settings = { "grunt.setup": "echo made > generated.txt" };
	const pi = await startFamily({ cwd, settings, on: ["guard", "timeline", "verify", "edit", "grunt"] });
	const seen = [];
	const noting = (step) => (request) => {
		seen.push(lastText(request));
		return step;
	};
	pi.world.child(
		"slice",
		bash("cat staged.txt loose.txt generated.txt; git log --format=%s; git status --short; git branch side"),
		noting(write(join(cwd, "list.txt"), "gone")),
		noting(bash(`node -e 'require("fs")["write"+"FileSync"](require.resolve("dep"), "")'`)),
		noting(bash("git push --force origin main")),
		noting(bash("sed -i s/7/seven/ list.txt; printf '\\0\\1' > logo.bin")),
		() => {
			writeFiles(cwd, { "list.txt": LINES.replace("1", "one") });
			return { text: "First try." };
		},
		noting(write("packages/own/index.js", "module.exports = 2;")),
		{ text: "Repaired." },
	);
	const result = await pi.call("grunt", { task: "slice" });

	expect(seen[0]).toBe("stagedloosemade\nThe files as you got them\nStart\n?? generated.txt\n");
	expect(seen[1]).toContain("Guard blocked this");
	expect(seen[2]).toMatch(/EROFS|Guard blocked/);
	expect(seen[3]).toContain("The user did not allow it");
	expect(pi.dialogs[0].title).toMatch(/^Grunt 1: Allow this\?[\s\S]*git push --force/);
	expect(seen[4]).toMatch(/Check failed: test, exit 1[\s\S]*1 == 3/);
	expect(result).toMatchObject({ isError: false });
	expect(result.text).toBe(
		"Repaired.\n\nMerged into the working tree. 3 files, +2 −2:\nM list.txt +1 −1\nA logo.bin binary\nM packages/own/index.js +1 −1\nChecks passed: test",
	);
	expect(read(cwd, "list.txt")).toBe("one\n2\n3\n4\n5\n6\nseven\n");
	expect(read(cwd, "node_modules/dep/index.js")).toBe("module.exports = 1;");
	expect(existsSync(join(cwd, "generated.txt"))).toBe(false);
	expect(gitState(cwd)).toEqual(before);
	expect(worktrees(pi)).toEqual([]);
	expect(JSON.stringify(await pi.entries())).toContain("before Grunt 1's changes");
});

test("parallel workers merge one after another, and a conflict is kept as a patch", async () => {
	const cwd = makeRepo({ "list.txt": LINES });
	const pi = await startFamily({ cwd, on: ["timeline", "grunt"] });
	const [first, second] = [held(), held()];
	pi.world.child("top", bash("sed -i s/1/top/ list.txt"), first.step);
	pi.world.child("bottom", bash("sed -i s/7/bottom/ list.txt"), write(join(cwd, "escape"), ""), second.step);
	const both = pi.together("grunt", { task: "top" }, { task: "bottom" });
	await first.reached;
	expect(lastText(await second.reached)).toContain("outside your folder");
	expect(worktrees(pi).filter((name) => !name.includes("."))).toHaveLength(2);
	for (const { release } of [first, second]) release({ text: "Did it." });
	for (const { text } of await both) expect(text).toMatch(/Merged[\s\S]*Checks not run\. Verify is switched off/);
	expect(read(cwd, "list.txt")).toBe("top\n2\n3\n4\n5\n6\nbottom\n");

	pi.world.child("clash", bash("sed -i s/4/theirs/ list.txt; printf '\\0\\377' > new.bin"), () => {
		writeFiles(cwd, { "list.txt": "top\n2\n3\nmine\n5\n6\nbottom\n" });
		return { text: "Did it." };
	});
	const clash = await pi.call("grunt", { task: "clash" });
	const id = patchId(clash);
	expect(clash).toMatchObject({ isError: true, text: expect.stringContaining("conflicts with changes to list.txt") });
	expect(await pi.command("/grunt")).toMatch(/3 runs[\s\S]*isolated\nKept +1 in/);
	expect(await pi.command(`/grunt patches show ${id}`)).toMatch(/-4\n\+theirs[\s\S]*Binary file\nAlso in/);
	expect(await pi.command(`/grunt patches apply ${id}`)).toContain("Nothing was changed");
	expect(readdirSync(cwd).sort()).toEqual([".git", "list.txt"]);

	await pi.stop();
	rmSync(join(pi.agentDir, "pylon/trees"), { recursive: true });
	const later = await startFamily({ world: pi.world });
	later.reply("Apply with conflict markers", "Drop it");
	await later.command(`/grunt patches apply ${id}`);
	expect(read(cwd, "list.txt")).toContain("<<<<<<< yours\nmine\n=======\ntheirs\n>>>>>>> theirs");
	expect([...readFileSync(join(cwd, "new.bin"))]).toEqual([0, 255]);
	await later.command(`/grunt patches drop ${id}`);
	expect(await later.command("/grunt patches")).toContain("No work is kept");
});

test("however a worker ends badly, the parent is unchanged and the work is kept", async () => {
	const cwd = makeRepo();
	const settings = { "verify.checks": ["test ! -e bad"] };
	const pi = await startFamily({ cwd, settings, on: ["core", "timeline", "verify", "advisor", "grunt"] });
	const grunt = (task, ...steps) => {
		pi.world.child(task, write(task, "work"), ...steps);
		return pi.call("grunt", { task });
	};
	async function interrupted(task, interrupt) {
		const gate = held();
		const result = grunt(task, gate.step).catch((error) => ({ text: error.message }));
		await gate.reached;
		await interrupt();
		return (await result).text;
	}
	const sure = { text: "All checks pass." };
	expect((await grunt("bad", sure, sure, sure)).text).toMatch(
		/Check failed: test ! -e bad[\s\S]*Not merged: the checks failed/,
	);
	expect(pi.childRequests()).toHaveLength(4);
	expect((await grunt("refused", { status: 400 })).text).toMatch(/Checks not run.*\nNot merged: the worker failed/);
	expect(await interrupted("cancelled", () => pi.send({ type: "abort" }))).toContain(
		"Not merged: the worker was cancelled",
	);
	await pi.command("/pylon settings grunt.maxSeconds 2.5");
	const late = await grunt("late", bash("sleep 60"), { text: "Got half way." });
	expect(late.text).toMatch(/ran out of time[\s\S]*Not merged/);
	await pi.command("/pylon settings grunt.maxSeconds 60");
	await interrupted("quit", pi.stop);
	expect(worktrees(pi)).toEqual([]);

	const doomed = await startFamily({ world: pi.world });
	const gate = held();
	pi.world.child("crash", write("crash", "work"), gate.step);
	const lost = doomed.call("grunt", { task: "crash" });
	await gate.reached;
	const beside = await startFamily({ world: { ...pi.world, cwd: makeRepo() } });
	expect(await beside.command("/grunt patches")).toContain("No work is kept");
	doomed.child.kill("SIGKILL");
	await expect(lost).rejects.toThrow("Pi exited");

	const next = await startFamily({ world: pi.world });
	const listed = await next.command("/grunt patches");
	expect(listed.match(/(?<=^\w{6} )\w+$/gm)).toEqual(["bad", "refused", "cancelled", "late", "quit", "crash"]);
	expect(worktrees(pi)).toEqual([]);
	expect(git(cwd, "status", "--short")).toBe("");
	expect(await next.command(`/grunt patches apply ${/^(\w{6}) crash/m.exec(listed)[1]}`)).toContain("Applied");
	expect(read(cwd, "crash")).toBe("work");
});

test("a merge that a crash cuts short is finished by applying its patch", async () => {
	const crash = extension(`import fs from "node:fs";
		import { syncBuiltinESMExports } from "node:module";
		export default () => {
			const { renameSync } = fs;
			fs.renameSync = (from, to) => {
				renameSync(from, to);
				if (String(to) === process.cwd() + "/a.txt") process.kill(process.pid, "SIGKILL");
			};
			syncBuiltinESMExports();
		};`);
	const cwd = makeRepo({ "a.txt": LINES, "b.txt": LINES });
	const pi = await startFamily({ cwd, on: ["grunt"], packages: [crash] });
	pi.world.child("both", bash("echo 8 | tee -a a.txt b.txt c.txt"));
	await expect(pi.call("grunt", { task: "both" })).rejects.toThrow("Pi exited");
	expect(git(cwd, "status", "--short")).toBe(" M a.txt\n");

	const next = await startFamily({ world: pi.world });
	const [id] = /^\w{6}(?= both)/m.exec(await next.command("/grunt patches"));
	expect(await next.command(`/grunt patches apply ${id}`)).toContain("Applied");
	expect(["a.txt", "b.txt", "c.txt"].map((path) => read(cwd, path))).toEqual([`${LINES}8\n`, `${LINES}8\n`, "8\n"]);
});

test("the clock stands while the user is asked, and a printed run merges too", async () => {
	const pi = await startFamily({ on: ["guard", "grunt"], settings: { "grunt.maxSeconds": 2 } });
	pi.reply(async () => {
		await expect.poll(() => pi.widget("pylon.agents")?.join()).toMatch(/· ([3-9]|\d\d)s ·/);
		return "Deny";
	});
	pi.world.child("risky", bash("git push -f"), { text: "Refused." });
	expect(await pi.call("grunt", { task: "risky" })).toMatchObject({
		text: "Refused.\n\nNothing was changed.",
		isError: false,
	});

	pi.world.child("quiet", write("a.txt", "a"));
	pi.script(call("grunt", { task: "quiet" }));
	expect(await runPi(pi.world, "-p", "Go.")).toEqual({ stdout: "Done.\n", stderr: "", code: 0 });
	expect(read(pi.cwd, "a.txt")).toBe("a");
});

test("outside Git it says what it needs, and works in place only when told to", async () => {
	const cwd = scratch();
	const pi = await startFamily({ cwd, on: ["core", "grunt"] });
	pi.world.child("note", write("note.txt", "hi\n"), { text: "Wrote it." });
	expect((await pi.call("grunt", { task: "note" })).text).toMatch(/needs a Git repository.*\/grunt direct/);
	await pi.command("/grunt direct");
	expect((await pi.call("grunt", { task: "note" })).text).toContain("Changed in place. 1 file, +1 −0:\nA note.txt");

	// A repository with no commit yet, a virtual environment that imports from the project, and a failing set-up.
	git(cwd, "init", "-q");
	writeFiles(cwd, {
		".venv/.gitignore": "*",
		".venv/pyvenv.cfg": "",
		".venv/lib/python3/site-packages/app.pth": `${cwd}/src\n`,
	});
	mkdirSync(join(cwd, "src"));
	await pi.command("/grunt isolated");
	pi.world.child("look", bash('test "$PYTHONPATH" = "$PWD/src" && ls .venv/ && git status --short'), { text: "Seen." });
	expect((await pi.call("grunt", { task: "look" })).text).toContain("Nothing was changed");
	expect(requestText(pi.childRequests().at(-1))).toMatch(/lib\npyvenv.cfg\n$/);
	pi.world.child("keygen", write("certs/dev.key", "private"));
	const [, shelf] = /moved to (\S+) instead: certs\/dev.key/.exec((await pi.call("grunt", { task: "keygen" })).text);
	expect(read(shelf, "certs/dev.key")).toBe("private");
	await pi.command("/pylon settings grunt.setup echo no network; exit 3");
	const requests = pi.childRequests().length;
	expect((await pi.call("grunt", { task: "look" })).text).toMatch(/grunt.setup failed \(exit code: 3\)\.\nno network/);
	expect(pi.childRequests()).toHaveLength(requests);
	expect(worktrees(pi)).toEqual([]);
});
