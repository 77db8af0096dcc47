import { expect, test } from "vitest";
import { CONTROLS, extension } from "../../harness/home.ts";
import { call, requestText } from "../../harness/model.ts";
import { makeRepo } from "../../harness/scratch.ts";
import { held, lastText, silence, startFamily, toolNames } from "./family.ts";

const read = call("read", { path: "README.md" });
const scout = (pi, task) => pi.call("repo_scout", { task });

test("a child gets AGENTS.md, notes and masking, none of the conversation, and is billed once", async () => {
	const cwd = makeRepo({
		"AGENTS.md": "Indent with tabs.",
		".env": "API_TOKEN=hunter2hunter2hunter2\n",
		"db.sql": "x\n",
	});
	const pi = await startFamily({ cwd, piSettings: { defaultTools: ["+pylon_memory"] } });
	await pi.call("pylon_memory", { action: "save", name: "sql", text: "Never edit old migrations.", paths: ["*.sql"] });
	const usage = { prompt_tokens: 1000, completion_tokens: 100 };
	const steps = [call("read", { path: ".env" }), call("read", { path: "db.sql" }), { text: "Found." }];
	pi.world.child("survey", ...steps.map((step) => ({ ...step, usage })));
	const before = (await pi.send({ type: "get_session_stats" })).cost;
	const free = { usage: { prompt_tokens: 0, completion_tokens: 0 } };
	await pi.run("Private words.", { ...call("repo_scout", { task: "survey" }), ...free }, { text: "Ok.", ...free });

	const seen = requestText(pi.childRequests().at(-1));
	expect(seen).toContain("Indent with tabs.");
	expect(toolNames(pi.childRequests()[0])).toContain("symbol_search");
	expect(seen).toContain("Never edit old migrations.");
	expect(seen).toContain("API_TOKEN=");
	expect(seen).not.toMatch(/hunter2|Private words/);
	expect(toolNames(pi.childRequests()[0])).not.toEqual(
		expect.arrayContaining([expect.stringMatching(/bash|edit|write/)]),
	);
	expect((await pi.send({ type: "get_session_stats" })).cost - before).toBeCloseTo(3 * 0.0075, 6);
	expect(await pi.command("/scout")).toMatch(/1 run, \$0\.02[23]/);
	expect(await pi.command("/tokens")).toMatch(/script\/small.*\$0\.02[23]/);
	expect(await pi.command("/agents show Scout 1")).toContain("• read .env\n• read db.sql\nFound.");
	const { commands } = await pi.send({ type: "get_commands" });
	expect(commands.filter(({ name }) => name.startsWith("agents"))).toHaveLength(1);
});

test("a spent budget still yields a report, and no failure hangs the parent", async () => {
	const pi = await startFamily({ on: ["core", "scout"], settings: { "scout.maxTurns": 3 } });
	const reporting = (request) => ({ text: lastText(request).includes("report now") ? "Half of it." : "Not told." });
	pi.world.child("long", read, read, reporting);
	expect(await scout(pi, "long")).toMatchObject({
		text: expect.stringMatching(/ran out of turns.*\nHalf of it/),
		isError: false,
	});

	pi.world.child("stubborn", ...Array(9).fill({ ...read, text: "So far, little." }));
	const before = pi.childRequests().length;
	expect((await scout(pi, "stubborn")).text).toMatch(/ran out of turns.*\nSo far, little/);
	expect(pi.childRequests().length - before).toBe(4);

	pi.world.child("dear", { ...read, usage: { prompt_tokens: 50_000, completion_tokens: 0 } }, reporting);
	expect((await scout(pi, "dear")).text).toMatch(/ran out of money.*\nHalf of it/);

	pi.world.child("wordy", { text: "word ".repeat(10_000) });
	expect((await scout(pi, "wordy")).text).toMatch(/^.{5000,8000}\n\[… \d+ characters left out …\]\n.{1000,2100}$/s);

	pi.world.child("broken", { status: 400 });
	expect(await scout(pi, "broken")).toMatchObject({
		text: expect.stringMatching(/failed: .*Scripted failure/),
		isError: true,
	});
	pi.world.child("mute", { text: "" });
	expect((await scout(pi, "mute")).text).toContain("ended without a report");
	expect((await scout(pi, " ")).text).toContain("The task is empty");

	await pi.command("/pylon settings agents.silenceSeconds 0.2");
	pi.world.child("quiet", silence);
	expect((await scout(pi, "quiet")).text).toContain("its model sent nothing for 0.2s");
	await pi.command("/pylon settings agents.silenceSeconds 60");
	await pi.command("/pylon settings scout.maxSeconds 0.2");
	pi.world.child("slow", silence);
	expect((await scout(pi, "slow")).text).toContain("ran out of time");
	expect(pi.widget("pylon.agents")).toBeUndefined();
});

test("children wait their turn, show live, and can be steered, stopped and cancelled", async () => {
	const pi = await startFamily({
		on: ["scout", "advisor"],
		packages: [CONTROLS],
		settings: { "agents.maxParallel": 2 },
	});
	const [one, two, three] = [held(), held(), held()];
	pi.world.child("alpha", one.step, (request) => ({ text: lastText(request) }));
	pi.world.child("beta", two.step);
	pi.world.child("gamma", three.step);
	const all = pi.together("repo_scout", { task: "alpha" }, { task: "beta" }, { task: "gamma" });
	await Promise.all([one.reached, two.reached]);
	await expect
		.poll(() => pi.widget("pylon.agents")?.join("\n"))
		.toMatch(/Scout 2 +small · \d+s · \$0\.00 · thinking\n.*Scout 3.*waiting its turn/);
	expect(pi.childRequests()).toHaveLength(2);
	expect(await pi.meanwhile("/agents stop 9")).toContain('no agent "9"');
	await pi.meanwhile("/agents steer 1 look in lib");
	await pi.meanwhile("/agents stop 2");
	await three.reached;
	one.release(read);
	three.release({ text: "Third." });
	const texts = (await all).map(({ text }) => text).join("\n");
	for (const expected of ["The user says: look in lib", "Scout 2 was stopped by the user", "Third."])
		expect(texts).toContain(expected);
	expect(await pi.command("/agents")).toMatch(/✓ Scout 1.*\n +alpha\n– Scout 2/);

	const gate = held();
	pi.world.child("endless", gate.step);
	const result = scout(pi, "endless");
	await gate.reached;
	await pi.send({ type: "abort" });
	expect((await result).text).toContain("Scout 4 was cancelled");
	await pi.command("/do-reload");
	pi.world.child("again", { text: "Back." });
	expect((await scout(pi, "again")).text).toContain("Back.");
	expect(await pi.command("/agents")).toContain("Scout 5");
	expect(pi.stderr()).toBe("");
});

test("a provider that another extension registered serves a child, even one that ignores Esc", async () => {
	const provider = extension(`
		import { createAssistantMessageEventStream, fauxAssistantMessage } from "@earendil-works/pi-ai";
		const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
		export default (pi) => pi.registerProvider("own", {
			api: "own", apiKey: "none", baseUrl: "http://127.0.0.1",
			models: [{ id: "m", name: "m", reasoning: false, input: ["text"], cost, contextWindow: 9000, maxTokens: 900 }],
			streamSimple(_model, context) {
				const stream = createAssistantMessageEventStream();
				if (!JSON.stringify(context).includes("deaf")) stream.push({ type: "done", reason: "stop", message: fauxAssistantMessage("From own.") });
				return stream;
			},
		});`);
	const pi = await startFamily({ on: ["scout"], packages: [provider], settings: { "scout.model": "own/m" } });
	expect((await scout(pi, "hello")).text).toContain("From own.");
	const result = scout(pi, "deaf");
	await expect.poll(() => pi.widget("pylon.agents")?.join()).toContain("thinking");
	await pi.send({ type: "abort" });
	expect((await result).text).toContain("was cancelled");
});

test("a child that fills its context is compacted and billed for it, and one without the project learns nothing of it", async () => {
	const stranger = extension(`export default (pi) => pi.registerCommand("stranger", { handler: async (prompt) => {
		const responders = [];
		pi.events.emit("pylon.v1.children.hub", responders);
		const children = await responders[0]().open();
		await children.run({ profile: "scout", task: prompt }, (_child, converse) =>
			converse({ prompt, instructions: "Be brief.", tools: [], withoutProject: true }));
	} });`);
	const cwd = makeRepo({ "AGENTS.md": "Indent with tabs.", "README.md": "a line of prose\n".repeat(1500) });
	const pi = await startFamily({
		cwd,
		on: ["scout"],
		packages: [stranger],
		settings: { "scout.maxCost": 10 },
		piSettings: { compaction: { keepRecentTokens: 100 } },
		files: { ".pi/agent/APPEND_SYSTEM.md": "My name is private." },
	});
	await pi.command("/stranger outside");
	const told = requestText(pi.childRequests()[0]);
	expect(told).toContain("Be brief.");
	for (const secret of [cwd, "Indent with tabs.", "My name is private."]) expect(told).not.toContain(secret);

	const full = { ...read, usage: { prompt_tokens: 195_000, completion_tokens: 10 } };
	pi.world.child("survey", read, full, { text: "So far: the survey found prose." }, { text: "Found." });
	expect((await scout(pi, "survey")).text).toMatch(/^Found\./);
	expect(requestText(pi.childRequests().at(-1))).toContain("So far: the survey found prose.");
	const bills = (await pi.entries()).filter(({ type }) => type === "usage");
	expect(bills).toHaveLength(pi.childRequests().length);
});
