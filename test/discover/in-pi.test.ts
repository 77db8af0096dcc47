import { execFileSync } from "node:child_process";
import { chmodSync, closeSync, existsSync, openSync, readFileSync, statSync, writeFileSync, writeSync } from "node:fs";
import { delimiter, join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { extension, makeWorld, only } from "../harness/home.ts";
import { call, requestText } from "../harness/model.ts";
import { packedPylon } from "../harness/packed.ts";
import { results, runPi, startPi } from "../harness/rpc.ts";
import { git, makeRepo, scratch, writeFiles } from "../harness/scratch.ts";

const packages = [only("discover")];
const find = (query) => call("symbol_search", { query });
const where = async (pi, query) => (await pi.call("symbol_search", { query })).text.split(" ")[0];
const databaseOf = ({ agentDir }) => join(agentDir, "pylon/index/contents.sqlite");
const processes = () => execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" });
const indexerOf = (pi) => Number(new RegExp(`^ *(\\d+) +${pi.child.pid} .*indexer/main`, "m").exec(processes())[1]);

test("results follow tools, scripts, outside changes and branches, and an unchanged project runs no Git", async () => {
	const cwd = makeRepo({ "src/a.py": "def first(): pass\n", ".gitignore": "out/\n", ".env": "first=1\n" });
	makeRepo({ "n.go": "package n\nfunc Nested() {}\n" }, join(cwd, "nested"));
	writeFiles(cwd, { "out/b.py": "def first(): pass\n" });
	const realGit = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
	const bin = writeFiles(scratch("bin"), {
		log: "",
		git: `#!/bin/sh\necho run >> "\${0%/*}/log"\nexec ${realGit} "$@"\n`,
	});
	chmodSync(join(bin, "git"), 0o755);
	const env = { PATH: bin + delimiter + process.env.PATH };
	const pi = await startPi({ cwd, env, packages, piSettings: { defaultTools: ["+codemode"] } });

	await pi.run("Hello.");
	expect(existsSync(databaseOf(pi))).toBe(false);
	expect(await where(pi, "Nested")).toBe("nested/n.go:2");
	expect((await pi.call("code_search", { query: "first" })).text).toBe("src/a.py\n in first 1-1\n1|def first(): pass");
	expect(await pi.command("/discover-index refresh")).toMatch(/complete.*3 files, 2 declarations.*1 secret/s);
	expect(statSync(databaseOf(pi)).mode & 0o077).toBe(0);

	const runs = [];
	const counted = () => {
		runs.push(readFileSync(join(bin, "log"), "utf8").length);
		return find("fourth");
	};
	const code = `await tools.write({ path: "c.py", content: "def fourth(): pass" }); return await tools.symbol_search({ query: "fourth" })`;
	const steps = [
		...[call("write", { path: "b.py", content: "def second(): pass\n" }), find("second")],
		...[
			call("bash", { command: "mv b.py moved.py && echo 'def third(): pass' > src/a.py" }),
			find("second"),
			find("first"),
		],
		...[call("codemode", { code }), find("fourth"), counted, counted, counted],
	];
	const answers = results(await pi.run("Work.", ...steps)).filter(({ name }) => name === "symbol_search");
	expect(answers.map(({ text }) => text.split(" ")[0]).slice(0, 4)).toEqual(["b.py:1", "moved.py:1", "No", "c.py:1"]);
	expect(runs[0]).toBeGreaterThan(0);
	expect(new Set(runs).size).toBe(1);

	git(cwd, "checkout", "-q", "--", "src");
	expect(await where(pi, "first")).toBe("src/a.py:1");
	expect(await pi.command("/discover-index prune")).toMatch(/^Dropped 1 stored file\./);
	expect(await pi.command("/discover-index rebuild")).toContain("5 files, 4 declarations");
	expect(await pi.call("code_search", { query: "x", path: "/etc" })).toMatchObject({
		isError: true,
		text: expect.stringContaining("outside the project"),
	});
});

test("a list of files too long for one message arrives whole", async () => {
	const files = Object.fromEntries(Array.from({ length: 3100 }, (_, n) => [`m${n}.py`, "def job(): pass\n"]));
	const pi = await startPi({ cwd: writeFiles(scratch("plain"), files), packages });
	expect(await pi.command("/discover-index refresh")).toContain("3,100 files");
});

test("the cache outlives a kill, damage and another format, and two Pi processes share it", async () => {
	const files = Object.fromEntries(Array.from({ length: 400 }, (_, n) => [`m${n}.py`, `def job_${n}(): pass\n`]));
	const world = await makeWorld({ cwd: writeFiles(scratch("plain"), files), packages });
	const [one, two] = await Promise.all([startPi({ world }), startPi({ world })]);
	for (const status of await Promise.all([one, two].map((pi) => pi.command("/discover-index refresh")))) {
		expect(status).toContain("400 files, 400 declarations");
	}
	await two.command("/discover-index rebuild");
	expect((await one.call("code_search", { query: "job_7" })).text).toContain("m7.py");
	process.kill(indexerOf(one), "SIGKILL");
	expect(await where(one, "job_8")).toBe("m8.py:1");
	await two.command("/discover-index prune");
	const orphan = indexerOf(two);
	two.child.kill("SIGKILL");
	await expect.poll(processes).not.toMatch(new RegExp(`^ *${orphan} +\\d+ +[^Z ]`, "m"));

	const damages = [
		(path) => new Database(path).exec("PRAGMA user_version = 99").close(),
		(path) => {
			new Database(path).exec("PRAGMA wal_checkpoint(TRUNCATE)").close();
			const file = openSync(path, "r+");
			writeSync(file, Buffer.alloc(statSync(path).size - 8192, 7), 0, undefined, 8192);
			closeSync(file);
		},
		(path) => {
			new Database(path).exec("PRAGMA wal_checkpoint(TRUNCATE)").close();
			writeFileSync(path, "not a database".repeat(500));
		},
	];
	for (const damage of damages) {
		await one.command("/discover-index refresh");
		process.kill(indexerOf(one), "SIGKILL");
		damage(databaseOf(world));
		expect((await one.call("symbol_search", { query: "job_9" })).text).toMatch(/^m9.py:1/);
	}
});

test("the home folder is declined", async () => {
	const world = await makeWorld({ packages });
	const pi = await startPi({ world: { ...world, cwd: world.env.HOME } });
	expect((await pi.call("symbol_search", { query: "a" })).text).toContain("because it is your home folder");
	await expect.poll(processes).not.toMatch(new RegExp(` ${pi.child.pid} .*indexer/main`));
});

test("the packed package searches from a subfolder, lends its tools, and lets a one-shot Pi exit", async () => {
	const root = makeRepo({ "app/a.rs": "fn packed() {}\n", "b.rs": "fn packed() {}\n" });
	const borrower =
		extension(`export default (pi) => pi.registerTool({ name: "borrow", label: "", description: "", parameters: { type: "object", properties: {} },
		async execute(id, _input, signal, update, ctx) {
			const responders = [];
			pi.events.emit("pylon.v1.discover.tools", responders);
			return responders[0]().find(({ name, exposure }) => name === "relationship_graph" && exposure === "direct").execute(id, { query: "packed" }, signal, update, ctx);
		} });`);
	const source = { source: packedPylon(), extensions: ["extensions/discover/index.ts"] };
	const world = await makeWorld({ cwd: join(root, "app"), packages: [source, borrower] });
	world.script(call("symbol_search", { query: "packed", path: "." }), call("borrow"));
	expect(await runPi(world, "-p", "Find it.")).toMatchObject({ code: 0, stderr: "" });
	expect(requestText(world.requests.at(-1))).toMatch(
		/\[Paths are relative to \S+]\napp\/a.rs:1 function: fn packed\(\) \{}\s+\[Paths.*Declarations:\nb.rs:1/s,
	);
}, 120_000);

test("a body that a search returned can be edited by its line numbers, with no read", async () => {
	const pi = await startPi({
		cwd: makeRepo({ "a.py": "x = 1\ndef first():\n    return 1\n" }),
		packages: [only("discover", "edit")],
	});
	const [, tag] = /\[tag (\w+)\]/.exec((await pi.call("symbol_search", { query: "first", body: true })).text);
	await pi.call("edit", { path: "a.py", tag, edits: [{ start: 3, end: 3, newText: "    return 2" }] });
	expect(readFileSync(join(pi.cwd, "a.py"), "utf8")).toBe("x = 1\ndef first():\n    return 2\n");
});
