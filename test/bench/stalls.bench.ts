// Each command and tool of the whole bundle, used for the first time and again: how long it takes, and the longest that
// it holds up Pi's event loop, and so typing. In a project of 20 files and in one of 20,000.
import { join } from "node:path";
import Database from "better-sqlite3";
import { ROOT } from "../harness/home.ts";
import { makeRepo, scratch } from "../harness/scratch.ts";
import { familyWorld, startFamily } from "../shared/children/family.ts";
import { time } from "./measure.ts";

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
const lines = (length, line) => Array.from({ length }, (_, index) => `${line(index)}\n`).join("");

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

async function measureIn(files) {
	const database = join(scratch(), "visits.db");
	const rows = `WITH n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n LIMIT ${files}) SELECT id FROM n`;
	new Database(database).exec(`CREATE TABLE visits AS ${rows}`).close();
	const world = await familyWorld({ cwd: project(files), packages: [ROOT, join(import.meta.dirname, "probe.ts")] });
	const pi = await startFamily({ world });
	const accept = ({ options }) => {
		pi.reply(accept);
		return options?.find((option) => /^(Files|Connect|Allow|Trust|Redo)/.test(option));
	};
	pi.reply(accept);
	await pi.run("Hello.");
	const figures = {};
	async function record(name, round, action) {
		await pi.command("/probe");
		const ms = await time(action);
		const { stallMs } = JSON.parse(await pi.command("/probe"));
		figures[name] = { ...figures[name], [`${files} ${round}`]: `${Math.round(ms)} / ${Math.round(stallMs)}` };
	}
	for (const [index, round] of ["first", "again"].entries()) {
		for (const [tool, input] of toolCalls(files, database, index)) {
			await record([tool, tool === "stateql" ? input.command : []].flat().join(" "), round, async () => {
				const { isError, text } = await pi.call(tool, input);
				if (isError) throw new Error(`${tool}: ${text}`);
			});
		}
		for (const command of COMMANDS) await record(command, round, () => pi.command(command));
	}
	await pi.stop();
	return figures;
}

/** Each cell is the time and the longest stall, in milliseconds. A tool's is that of a whole prompt that calls it. */
export default async function () {
	const [small, large] = [await measureIn(20), await measureIn(20_000)];
	return Object.fromEntries(Object.keys(small).map((name) => [name, { ...small[name], ...large[name] }]));
}
