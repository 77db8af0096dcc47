// Each command and tool of the whole bundle, used for the first time and again: how long it takes, and the longest that
// it holds up Pi's event loop, and so typing. In a project of 20 files and in one of 20,000.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { ROOT } from "../harness/home.ts";
import { call } from "../harness/model.ts";
import { makeRepo, scratch } from "../harness/scratch.ts";
import { startTerminal } from "../harness/terminal.ts";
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

/** Over RPC, where the end of a command is known exactly. */
async function overRpc(world) {
	const pi = await startFamily({ world });
	const accept = ({ options }) => {
		pi.reply(accept);
		return options?.find((option) => /^(Files|Connect|Allow|Trust|Redo)/.test(option));
	};
	pi.reply(accept);
	return {
		run: pi.run,
		async call(tool, input) {
			const { isError, text } = await pi.call(tool, input);
			if (isError) throw new Error(`${tool}: ${text}`);
		},
		probe: async () => Number(/"stallMs":([\d.]+)/.exec(await pi.command("/probe"))[1]),
		stop: pi.stop,
	};
}

/** In a terminal, where Focus draws too. A card gets its first choice, and a picker is dismissed. */
async function inTerminal(world) {
	const terminal = await startTerminal({ world });
	let serial = 0;
	async function run(text, ...steps) {
		const last = `Done ${++serial}.`;
		await terminal.submit(text, ...steps, { text: last });
		for (let tries = 0; tries < 200; tries++) {
			const before = terminal.screen();
			await sleep(300);
			if (terminal.screen() !== before || /indexing \d/.test(before)) continue;
			if (/\besc \w+/.test(before)) terminal.press(/\besc close/.test(before) ? "Escape" : "Enter");
			else if (text.startsWith("/") || before.includes(last)) return;
		}
		throw new Error(`${text} did not end:\n${terminal.screen()}`);
	}
	return {
		run,
		call: (tool, input) => run(`Use ${tool}.`, call(tool, input)),
		async probe() {
			await terminal.submit(`/probe ${++serial}`);
			const answer = new RegExp(`"probe":"${serial}","stallMs":([\\d.]+)`);
			return Number(answer.exec(await terminal.see(answer))[1]);
		},
		stop: () => terminal.submit("/quit"),
	};
}

async function measure(files, drive, env) {
	const database = join(scratch(), "visits.db");
	const rows = `WITH n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n LIMIT ${files}) SELECT id FROM n`;
	new Database(database).exec(`CREATE TABLE visits AS ${rows}`).close();
	const packages = [ROOT, join(import.meta.dirname, "probe.ts")];
	const pi = await drive(await familyWorld({ cwd: project(files), packages, env }));
	const figures = {};
	async function record(name, action) {
		await pi.probe();
		figures[name] ??= [];
		figures[name].push({ ms: await time(action), stallMs: await pi.probe() });
	}
	for (const round of [0, 1]) {
		await record("a prompt", () => pi.run("Hello."));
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
	const cold = await measure(20_000, inTerminal, { TMPDIR: scratch() });
	const times = (uses) => `${Math.round(uses[0].ms)}, ${Math.round(uses.at(-1).ms)}`;
	const stall = (uses) => Math.round(Math.max(...uses.map(({ stallMs }) => stallMs)));
	const row = (name) => ({
		"small: time": times(small[name]),
		"large: time": times(large[name]),
		"small: stall": stall(small[name]),
		"large: stall": stall(large[name]),
		"terminal, just installed: stall": stall(cold[name]),
	});
	return Object.fromEntries(Object.keys(small).map((name) => [name, row(name)]));
}
