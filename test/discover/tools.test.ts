import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CONTROLS, extension, makeWorld, only } from "../harness/home.ts";
import { call, tokens } from "../harness/model.ts";
import { startPi } from "../harness/rpc.ts";
import { makeRepo } from "../harness/scratch.ts";

const OTHERS = `export default (pi) => {
	const add = (name, description, more) => pi.registerTool({ name, label: name, description, exposure: "deferred",
		parameters: { type: "object", properties: {} }, execute: async () => ({ content: [{ type: "text", text: "ran " + name }] }), ...more });
	add("heartbeat_start", "Start a command");
	add("heartbeat_cancel", "Stop one");
	add("weather", "Tomorrow's forecast");
	const namespace = { name: "mcp__jira" };
	add("mcp__jira__create", "Create a ticket", { namespace });
	add("mcp__jira__odd", "Find a ticket", { namespace, parameters: { type: "object", properties: { $bad: { type: "string" } } } });
	add("mcp__jira__boards", "List boards", { namespace });
};`;

async function declared(pi) {
	await pi.run("Go on.");
	return pi.requests.at(-1).tools.map((tool) => tool.function.name);
}
const load = async (pi, query) => (await pi.call("search_tools", { query })).text;
const loaderOf = (request) => request.tools.find((tool) => tool.function.name === "search_tools").function;

test("tools load in groups, by name, kind or need, and stay through a reload", async () => {
	const pi = await startPi({ packages: [only("discover"), extension(OTHERS), CONTROLS] });
	const before = await declared(pi);
	expect(before).toEqual(["read", "bash", "edit", "write", "symbol_search", "code_search", "search_tools"]);
	expect(loaderOf(pi.requests[0]).description).toBe(
		"Load more tools: call graph, past sessions, background jobs, weather.",
	);
	expect(await load(pi, "symbol_search code_search")).toBe("Already active: symbol_search, code_search.");
	expect(await load(pi, "zebra")).toContain(
		"There are tools for: call graph, past sessions, background jobs, weather, mcp__jira.",
	);
	expect((await pi.call("weather")).text).toBe("Load weather with search_tools first.");
	expect(await declared(pi)).toEqual(before);

	expect(await load(pi, "keep a dev server running")).toBe("Loaded: heartbeat_start, heartbeat_cancel.");
	expect(await load(pi, "ticket")).toBe("Loaded: mcp__jira__create.");
	expect(await load(pi, "call graph and weather")).toBe("Loaded: relationship_graph, weather.");
	const after = await declared(pi);
	expect(after.slice(0, before.length)).toEqual(before);
	await pi.command("/do-reload");
	expect(await declared(pi)).toEqual(after);
	expect(loaderOf(pi.requests.at(-1))).toEqual(loaderOf(pi.requests[0]));
});

test("with every capability on, the three active tools cost at most 340 tokens, and a need finds its tool", async () => {
	const pi = await startPi();
	await pi.run("Hello.");
	const own = pi.requests[0].tools.filter((tool) =>
		/^(symbol_search|code_search|search_tools)$/.test(tool.function.name),
	);
	expect(own).toHaveLength(3);
	expect(tokens(own)).toBeLessThanOrEqual(340);
	const needs = {
		"who calls this function": "relationship_graph",
		"run a long build in the background": "heartbeat_start",
		"what did we decide in an earlier conversation": "search_sessions",
		"change a setting": "pylon_settings",
	};
	for (const [need, name] of Object.entries(needs)) expect(await load(pi, need)).toContain(name);
});

test("/pylon tools shows and changes each tool's state, and off holds for scripts and later sessions", async () => {
	const packages = [only("core", "discover"), extension(OTHERS), CONTROLS];
	const pi = await startPi({ packages, piSettings: { defaultTools: ["+codemode"] } });
	expect(await pi.command("/pylon tools")).toMatch(
		/symbol_search +active +\d+.*weather +deferred +\d+.*grep +off +\d+/s,
	);
	expect(await pi.command("/pylon tools nope off")).toContain('There is no tool "nope"');
	const script = async () => (await pi.call("codemode", { code: "return await tools.weather({})" })).text;
	expect(await script()).toContain("ran weather");
	for (const change of ["weather off", "code_search deferred", "session_stats active"])
		await pi.command(`/pylon tools ${change}`);
	expect(await script()).toContain("The user has turned weather off.");
	expect(await load(pi, "weather")).toBe("Turned off by the user: weather.");

	const later = await startPi({ world: pi.world });
	expect(await declared(later)).toContain("session_stats");
	expect(await declared(later)).not.toContain("code_search");
	expect(await load(later, "code_search")).toBe("Loaded: code_search.");
	await later.command("/do-reload");
	expect(await declared(later)).toContain("code_search");
	for (const change of ["code_search deferred", "session_stats default"]) await later.command(`/pylon tools ${change}`);
	expect((await declared(later)).filter((name) => /code_search|session_stats/.test(name))).toEqual([]);
	for (const change of ["code_search default", "read active", "read default"])
		await later.command(`/pylon tools ${change}`);
	expect(await declared(later)).toEqual(expect.arrayContaining(["code_search", "read"]));
});

test("past sessions are searched in this project unless asked, masked, and counted", async () => {
	const world = await makeWorld({ packages: [only("guard", "discover")] });
	const token = `ghp_${"aB3dE6gH9jK2".repeat(3)}`;
	mkdirSync(join(world.cwd, "sub"));
	const earlier = await Promise.all(
		[join(world.cwd, "sub"), makeRepo()].map((cwd) => startPi({ world: { ...world, cwd } })),
	);
	await earlier[0].run(`${token} ${"x".repeat(70)} is the walrus token`, call("read", { path: "missing" }));
	await earlier[1].run("A walrus elsewhere");

	const pi = await startPi({ world });
	expect(await load(pi, "past sessions")).toBe("Loaded: search_sessions, session_stats.");
	const { text } = await pi.call("search_sessions", { query: "Walrus" });
	expect(text).toContain("is the walrus token");
	expect(text).not.toMatch(/elsewhere|gH9jK2/);
	expect((await pi.call("search_sessions", { query: token })).text).toBe("No past session of this project matches.");
	expect((await pi.call("search_sessions", { query: "walrus", allProjects: true })).text).toContain(
		"user: A walrus elsewhere",
	);
	const stats = await pi.call("session_stats", { id: /Session (\S+),/.exec(text)[1] });
	expect(stats.text).toMatch(/^1 prompt, 2 replies.*\$0\.0\d+\nModels: script\/main\nTools: read 1 \(1 failed\)$/s);
	expect((await pi.call("session_stats")).text).toContain("search_sessions 3");
});
