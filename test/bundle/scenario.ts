// A day's work with every capability, from the packed package, on any JavaScript project that has tests.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect } from "vitest";
import { call, requestText } from "../harness/model.ts";
import { packedPylon } from "../harness/packed.ts";
import { notices, results } from "../harness/rpc.ts";
import { git, scratch } from "../harness/scratch.ts";
import { familyWorld, startFamily } from "../shared/children/family.ts";

const SERVER = `const server = require("node:http").createServer((_, reply) => reply.end(require("node:fs").readFileSync("playground.html")));
server.listen(0, "127.0.0.1", () => console.log("Serving http://127.0.0.1:" + server.address().port));\n`;
const PAGE = "<!doctype html><h1>Playground</h1><script>console.error('No widget')</script>\n";
const PLAN = {
	goal: "Add a playground",
	approach: "A page and its server.",
	acceptance: ["It loads"],
	steps: ["Build it", "Try it"],
};
const BREAKAGE = 'throw new Error("half-done");\n';

const resultsOf = (events, tool) => results(events).flatMap(({ name, text }) => (name === tool ? text : []));
const tick = (id) => call("pylon_todos", { todos: [{ id, status: "done" }] });

async function planAndBuild(pi, { source, symbol }) {
	pi.world.child("Locate", call("symbol_search", { query: symbol }), { text: `It is in ${source}:1-3.` });
	pi.world.child("Static or not", { text: "Keep it static." });
	pi.world.child("the server", call("write", { path: "playground.cjs", content: SERVER }), { text: "Server written." });
	pi.world.child("the page", call("write", { path: "playground.html", content: PAGE }), { text: "Page written." });
	pi.reply("Approve with a fresh context", "Deny with guidance", "Never push for me");
	const events = await pi.run(
		"/plan Add a playground page",
		call("repo_scout", { task: `Locate ${symbol}` }),
		call("advisor", { request: "Static or not?", evidence: [`${source}:1-3`] }),
		call("submit_plan", PLAN),
		{ calls: ["the server", "the page"].flatMap((part) => call("grunt", { task: `Write ${part}` }).calls) },
		call("bash", { command: "git push" }),
		call("verify"),
		tick(1),
	);
	expect(resultsOf(events, "repo_scout")).toEqual([expect.stringContaining(`${source}:1-3.`)]);
	expect(resultsOf(events, "advisor")).toEqual([expect.stringContaining("Keep it static.")]);
	expect(resultsOf(events, "bash")).toEqual([expect.stringContaining("Never push for me")]);
	expect(git(pi.cwd, "status", "--porcelain")).toBe("?? playground.cjs\n?? playground.html\n");
}

async function tryItOut(pi) {
	const file = join(scratch(), "visits.db");
	new Database(file).exec("CREATE TABLE visits (page TEXT)").close();
	const open = (request) =>
		call("helios_browser", {
			action: "start",
			url: /http:\/\/127\S+\d/.exec(requestText(request).split("Serving").at(-1))[0],
		});
	const yes = ({ options }) => options.find((option) => !/^(Deny|Cancel)/.test(option));
	pi.reply(yes, yes);
	const events = await pi.run(
		"Try it.",
		call("search_tools", { query: "background jobs, browser, database, memory" }),
		call("heartbeat_start", { command: "node playground.cjs" }),
		call("heartbeat_status", { id: 1, pattern: "Serving" }),
		open,
		call("helios_browser", { action: "console", next: [{ action: "close" }] }),
		call("heartbeat_cancel", { id: 1 }),
		call("stateql", { command: "connect", target: file, read_only: false }),
		call("stateql", { command: "exec", sql: "INSERT INTO visits VALUES (?)", params: ["playground"] }),
	);
	expect(results(events).filter(({ isError }) => isError)).toEqual([]);
	expect(resultsOf(events, "helios_browser").join()).toMatch(/Playground[\s\S]*No widget/);
	expect(new Database(file).prepare("SELECT page FROM visits").pluck().all()).toEqual(["playground"]);
}

async function breakAndMend(pi, { source }) {
	const original = readFileSync(join(pi.cwd, source), "utf8");
	const rewrite = (content) => call("write", { path: source, content });
	await pi.call("pylon_memory", {
		action: "save",
		name: "credit",
		changes: [source],
		text: "End the file with a credit.",
	});
	const broken = rewrite(BREAKAGE + original);
	const events = await pi.run(
		"Finish up.",
		broken,
		broken,
		call("verify"),
		rewrite(`${original}// Credit\n`),
		call("verify"),
		tick(2),
	);
	expect(resultsOf(events, "write")[0]).toContain("Held back");
	expect(resultsOf(events, "verify")).toEqual([
		expect.stringContaining("Failed: test"),
		expect.stringContaining("passed"),
	]);
	expect(notices(events)).toContain("Plan complete");
	return original;
}

/** `source` is a file that the project's tests load, and it declares `symbol`. */
export async function playScenario(cwd, project) {
	const world = await familyWorld({ cwd, packages: [packedPylon()], settings: { "sieve.keepTokens": 2000 } });
	const pi = await startFamily({ world });
	await planAndBuild(pi, project);
	await tryItOut(pi);
	const original = await breakAndMend(pi, project);

	await pi.run(
		"Look around.",
		...Array.from({ length: 12 }, (_, index) => call("bash", { command: `seq ${index}000000 ${index}000900` })),
	);
	expect((await pi.entries()).map(({ customType }) => customType)).toContain("pylon.fold");
	pi.reply("Files");
	await pi.command("/timeline undo");
	expect([readFileSync(join(cwd, project.source), "utf8"), existsSync(join(cwd, "playground.cjs"))]).toEqual([
		original,
		true,
	]);
	await pi.stop();

	const resumed = await startFamily({ world, args: ["--continue"] });
	expect(await resumed.command("/todos")).toContain("2/2");
	expect((await resumed.call("sieve_recall", { query: "Failed: test" })).text).toContain("verify");
	expect(requestText(world.requests.at(-1))).toMatch(/Add a playground page[\s\S]*Never push for me/);
	expect(pi.stderr() + resumed.stderr()).toBe("");
}
