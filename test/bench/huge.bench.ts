// Inputs far above the usual size: how long each takes, and the longest that it holds up typing, in milliseconds.
import { join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import Database from "better-sqlite3";
import { ROOT } from "../harness/home.ts";
import { makeRepo, scratch, writeFiles } from "../harness/scratch.ts";
import { familyWorld } from "../shared/children/family.ts";
import { transcript } from "../shared/summary/transcript.ts";
import { endTurn, source, workOn } from "../sieve/work.ts";
import { lines, observe, overRpc, PROBE } from "./drive.ts";

const ROUNDS = 3400;

async function hugeCalls() {
	const target = join(scratch(), "huge.db");
	new Database(target).exec("CREATE TABLE t (id, name); CREATE TABLE big AS SELECT hex(randomblob(4e7))").close();
	const cwd = makeRepo({ "long.js": lines(1e6, (n) => `const a_longer_name_${n} = ${n};`) });
	const pi = await overRpc(await familyWorld({ cwd, packages: [ROOT, PROBE] }));
	await pi.call("search_tools", { query: "databases, multi-file patch" });
	await pi.call("stateql", { command: "connect", target, read_only: false });
	const patch = "*** Begin Patch\n*** Update File: long.js\n@@\n-const a_longer_name_700000 = 700000;\n*** End Patch";
	const values = Array.from({ length: 40_000 }, (_, n) => `(${n}, 'n ${n}')`);
	const calls = {
		"read, a million lines": ["read", { path: "long.js" }],
		"edit, the same": ["edit", { path: "long.js", edits: [{ oldText: "= 500000;", newText: "= 0;" }] }],
		"apply_patch, the same": ["apply_patch", { patch }],
		"bash that prints them": ["bash", { command: "cat long.js" }],
		"query, a cell of 80 MB": ["stateql", { command: "query", sql: "SELECT * FROM big" }],
		"summary, the same": ["stateql", { command: "summary", handle: "q_1" }],
		"exec, 750 KB of SQL": ["stateql", { command: "exec", sql: `INSERT INTO t VALUES ${values}` }],
	};
	const figures = {};
	for (const [name, call] of Object.entries(calls)) figures[name] = await observe(pi, () => pi.call(...call));
	await pi.stop();
	return figures;
}

/** Resumes 20,000 messages that were folded as they came, and reads on until Sieve has folded again. */
async function longSession(packages) {
	const cwd = writeFiles(makeRepo(), { "more.ts": source("more", 20_000) });
	const script = transcript(SessionManager.create(cwd, scratch()));
	for (let round = 0; round < ROUNDS; round++) {
		if (round % 10 === 0) script.user(`Now rename the sevens from file ${round} on.`);
		await workOn(script, round);
		if (round % 20 === 19) await endTurn(script.session);
	}
	const pi = await overRpc(await familyWorld({ cwd, packages }), ["--session", script.session.getSessionFile()]);
	await pi.run("Go on.");
	const figure = await observe(pi, async () => {
		for (let page = 0; page < 8; page++) await pi.call("read", { path: "more.ts", offset: page * 2000 + 1 });
	});
	await pi.stop();
	return figure;
}

export default async function () {
	const figures = {
		...(await hugeCalls()),
		"8 reads after 20,000 messages": await longSession([ROOT, PROBE]),
		"the same in bare Pi": await longSession([PROBE]),
	};
	const rounded = ([name, { ms, stallMs }]) => [name, { time: Math.round(ms), stall: Math.round(stallMs) }];
	return Object.fromEntries(Object.entries(figures).map(rounded));
}
