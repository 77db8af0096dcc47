// The index's time, memory and disk, and how they grow at ten times the size. With FOLDER set, it measures a copy of
// that folder once instead, and searches it for the names in NAMES.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { only } from "../harness/home.ts";
import { call } from "../harness/model.ts";
import { results, startPi } from "../harness/rpc.ts";
import { makeRepo, scratch } from "../harness/scratch.ts";
import { median, ratio, time } from "./measure.ts";

const NOUNS = "order user cart price stock route token frame queue cache file page".split(" ");

function moduleText(module) {
	const nameOf = (index) => `load_${NOUNS[(module + index) % NOUNS.length]}_${module}_${index}`;
	const body = (index) => `\tif (input.size > ${index}) total += ${nameOf(index + 1)}(input.next, "item ${index}");\n`;
	const declare = (_, index) =>
		`/** Loads one. */\nexport function ${nameOf(index)}(input: Input) {\n\tlet total = 0;\n${body(index).repeat(5)}}\n`;
	return Array.from({ length: 20 }, declare).join("\n");
}

const generated = (modules) =>
	makeRepo(Object.fromEntries(Array.from({ length: modules }, (_, n) => [`src/${n % 50}/${n}.ts`, moduleText(n)])));

function memoryOf(pi) {
	const rows = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,rss=,args="], { encoding: "utf8" });
	const megabytes = (pattern) => Math.round(new RegExp(pattern, "m").exec(rows)[1] / 1024);
	const { pid } = pi.child;
	return { piMB: megabytes(`^ *${pid} +\\d+ +(\\d+)`), indexerMB: megabytes(`^ *\\d+ +${pid} +(\\d+) .*indexer/main`) };
}

async function figuresOf(cwd, names) {
	const pi = await startPi({ cwd, packages: [only("discover")] });
	await pi.run("Hello.");
	const firstAnswerMs = await time(() => pi.call("symbol_search", { query: names[0] }));
	const indexMs = firstAnswerMs + (await time(() => pi.command("/discover-index refresh")));
	const searchMs = async (tool) =>
		median(results(await pi.run("Search.", ...names.map((query) => call(tool, { query })))).map(({ ms }) => ms));
	const searches = { symbolSearchMs: await searchMs("symbol_search"), codeSearchMs: await searchMs("code_search") };
	const { indexerMB: afterBuildMB } = memoryOf(pi);
	await pi.stop();
	const next = await startPi({ world: pi.world });
	await next.run("Hello.");
	const warmAnswerMs = await time(() => next.call("symbol_search", { query: names[0] }));
	const memory = { afterBuildMB, ...memoryOf(next) };
	await next.stop();
	const folder = join(pi.agentDir, "pylon/index");
	const diskMB = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size / 1e6, 0);
	const figures = { firstAnswerMs, indexMs, warmAnswerMs, ...searches, ...memory, diskMB };
	return Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, +value.toFixed(1)]));
}

export default async function measure() {
	const { FOLDER, NAMES = "main" } = process.env;
	if (FOLDER) {
		const copy = scratch("folder");
		cpSync(FOLDER, copy, { recursive: true, verbatimSymlinks: true, filter: (path) => basename(path) !== ".git" });
		return figuresOf(makeRepo({}, copy), NAMES.split(" "));
	}
	const names = [12, 24, 36, 48, 60].map((module) => `load_order_${module}_0`);
	const [small, large] = [await figuresOf(generated(500), names), await figuresOf(generated(5000), names)];
	const growth = (name) => [`${name}AtTenTimes`, ratio(large[name], small[name])];
	return { ...small, ...Object.fromEntries(["firstAnswerMs", "indexMs", "indexerMB", "diskMB"].map(growth)) };
}
