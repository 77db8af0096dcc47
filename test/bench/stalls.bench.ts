// Each command and tool of the whole bundle, used for the first time and again: how long it takes, and the longest that
// it holds up Pi's event loop, and so typing. In a project of 20 files and in one of 20,000.
import { join } from "node:path";
import Database from "better-sqlite3";
import { ROOT } from "../harness/home.ts";
import { makeRepo, scratch } from "../harness/scratch.ts";
import { familyWorld } from "../shared/children/family.ts";
import { inTerminal, lines, observe, overRpc, PROBE } from "./drive.ts";

const COMMANDS = [
	...["/pylon", "/pylon doctor", "/pylon settings --list", "/pylon tools", "/tokens", "/todos", "/plan status"],
	...["/verify", "/guard", "/guard explain rm -rf src", "/timeline", "/timeline undo", "/timeline redo", "/sieve"],
	...[
		"/sieve savings",
		"/memory",
		"/papercuts",
		"/discover-index refresh",
		"/agents",
		"/heartbeat",
		"/helios",
		"/stateql",
	],
];

const toolCalls = (files, database, round) => [
	["search_tools", { query: "background jobs, browser, databases, memory, papercuts, multi-file patch, call graph" }],
	["search_tools", { query: "past sessions, recall, subagents, Pylon settings and docs" }],
	["read", { path: "long.js" }],
	["write", { path: `new-${round}.js`, content: lines(files, (n) => `// ${n}`) }],
	["edit", { path: "long.js", edits: [{ oldText: `"line ${round}"`, newText: '"changed"' }] }],
	["apply_patch", { patch: `*** Begin Patch\n*** Add File: patched-${round}.js\n+// new\n*** End Patch` }],
	["bash", { command: `seq ${files * 10}` }],
	["verify", {}],
	["symbol_search", { query: "task_7" }],
	["code_search", { query: "return" }],
	["relationship_graph", { query: "task_7" }],
	["search_sessions", { query: "changed" }],
	["session_stats", {}],
	["sieve_recall", { query: "changed" }],
	["pylon_todos", { todos: [{ text: `Step ${round}`, status: "done" }] }],
	["pylon_memory", { action: "save", name: `note-${round}`, changes: ["docs/**"], text: `Note ${round}.` }],
	["pylon_docs", {}],
	["papercut", { action: "list" }],
	["heartbeat_start", { command: `seq ${files * 10}` }],
	["stateql", { command: "connect", target: database }],
	["stateql", { command: "query", sql: "SELECT * FROM visits" }],
	["advisor", { request: "Is this right?" }],
	["repo_scout", { task: "Find task_7" }],
	["grunt", { task: "Tidy up" }],
	["helios_browser", { action: "navigate", url: "page.html" }],
];

function project(files) {
	const source = (_, n) => [`src/${n % 100}/${n}.js`, `export function task_${n}() {\n\treturn task_${n >> 1}();\n}\n`];
	return makeRepo({
		...Object.fromEntries(Array.from({ length: files }, source)),
		"long.js": lines(files, (n) => `const name_${n} = "line ${n}";`),
		"page.html": lines(files / 20, (n) => `<p>Paragraph ${n} <a href="#${n}">link</a>`),
		"package.json": JSON.stringify({ scripts: { test: "true" } }),
	});
}

async function measure(files, drive, { env, isBare } = {}) {
	const database = join(scratch(), "visits.db");
	const rows = `WITH n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n LIMIT ${files}) SELECT id FROM n`;
	new Database(database).exec(`CREATE TABLE visits AS ${rows}`).close();
	const packages = isBare ? [PROBE] : [ROOT, PROBE];
	const pi = await drive(await familyWorld({ cwd: project(files), packages, env }));
	const figures = {};
	async function record(name, action) {
		figures[name] ??= [];
		figures[name].push(await observe(pi, action));
	}
	for (const round of [0, 1]) {
		await record("a prompt", () => pi.run("Hello."));
		if (isBare) break;
		for (const [tool, input] of toolCalls(files, database, round)) {
			await record(tool === "stateql" ? `stateql ${input.command}` : tool, () => pi.call(tool, input));
		}
		for (const command of COMMANDS) await record(command, () => pi.run(command));
	}
	await pi.stop();
	return figures;
}

/** Times are of the first use and the last; a tool's is that of a whole prompt that calls it. All are milliseconds. */
export default async function () {
	const [small, large] = [await measure(20, overRpc), await measure(20_000, overRpc)];
	// Pi and Node keep what they have compiled in the temporary folder.
	const cold = await measure(20_000, inTerminal, { env: { TMPDIR: scratch() } });
	// A first prompt also loads Pi's provider, and stalls without Pylon too.
	const bare = await measure(20_000, inTerminal, { env: { TMPDIR: scratch() }, isBare: true });
	const times = (uses) => `${Math.round(uses[0].ms)}, ${Math.round(uses.at(-1).ms)}`;
	const stall = (uses) => Math.round(Math.max(...uses.map(({ stallMs }) => stallMs)));
	const row = (name) => ({
		"small: time": times(small[name]),
		"large: time": times(large[name]),
		"small: stall": stall(small[name]),
		"large: stall": stall(large[name]),
		"terminal, just installed: stall": stall(cold[name]),
		...(bare[name] && { "the same in bare Pi": stall(bare[name]) }),
	});
	return Object.fromEntries(Object.keys(small).map((name) => [name, row(name)]));
}
