import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { expect, test } from "vitest";
import { CONTROLS } from "../harness/home.ts";
import { call, requestText } from "../harness/model.ts";
import { runPi } from "../harness/rpc.ts";
import { makeRepo } from "../harness/scratch.ts";
import { held, lastText, startFamily, toolNames } from "../shared/children/family.ts";

const piSettings = { defaultTools: ["+spawn_agent", "+spawn_session"] };
const model = "script/small";
const echo = (request) => ({ text: lastText(request) });
const idOf = ({ text }) => /(?:agent|session) (\w{8})/.exec(text)[1];
const newestThread = async (pi) =>
	(await pi.entries()).findLast(({ customType }) => customType === "pylon.thread").data;

test("an agent has its own prompt and tools, survives a restart, and belongs to its branch", async () => {
	const first = await startFamily({ on: ["spawn"], packages: [CONTROLS], piSettings });
	await first.run("Hello.");
	const start = (await first.entries()).at(-1).id;
	const create = {
		action: "create",
		prompt: "Remember plum.",
		model,
		instructions: "Be a librarian.",
		tools: ["read"],
	};
	expect((await first.call("spawn_agent", { ...create, tools: ["spawn_agent"] })).text).toContain(
		"cannot start children",
	);
	expect((await first.call("spawn_agent", { ...create, model: "no/such" })).text).toContain("knows no model");
	const id = idOf(await first.call("spawn_agent", create));
	await first.stop();

	const pi = await startFamily({ world: first.world, args: ["--continue"] });
	const agent = async (input) => (await pi.call("spawn_agent", input)).text;
	pi.world.child("Which fruit", { text: "Plum." });
	expect(await agent({ action: "continue", id, prompt: "Which fruit?" })).toBe(`Plum.\n[agent ${id}]`);
	const request = pi.childRequests().at(-1);
	expect(requestText(request)).toMatch(/^Be a librarian\.[\s\S]*Remember plum\./);
	expect(toolNames(request)).toEqual(["read"]);
	expect(await agent({ action: "recent", id })).toContain("asked: Which fruit?\nsaid: Plum.");
	expect(await agent({ action: "list" })).toMatch(new RegExp(`^${id} "Remember plum." finished[^\n]*$`));
	expect((await pi.call("spawn_session", { action: "recent" })).text).toBe("None.");
	await pi.command(`/do-tree ${start}`);
	expect(await agent({ action: "status", id })).toContain("no agent");
});

test("a background run tells the parent, has one writer, and can be cancelled or reloaded away", async () => {
	const pi = await startFamily({ on: ["spawn", "scout"], packages: [CONTROLS], piSettings });
	const agent = async (input) => (await pi.call("spawn_agent", input)).text;
	async function inBackground(input) {
		const gate = held();
		pi.world.child(input.prompt, gate.step);
		const text = await agent({ ...input, model, background: true });
		await gate.reached;
		return { ...gate, id: idOf({ text }) };
	}
	const { id, release } = await inBackground({ action: "create", prompt: "ponder" });
	expect(await agent({ action: "status", id })).toContain("running: thinking");
	expect(await agent({ action: "continue", id, prompt: "more" })).toContain("still running");
	const settled = () => pi.log.filter(({ type }) => type === "agent_settled").length;
	const before = settled();
	release({ text: "Forty-two." });
	await expect.poll(settled).toBe(before + 1);
	expect(lastText(pi.requests.at(-1))).toContain(`The agent ${id} "ponder" finished.\nForty-two.`);

	await inBackground({ action: "continue", id, prompt: "dawdle" });
	expect(await agent({ action: "cancel", id })).toContain("was cancelled");
	await inBackground({ action: "continue", id, prompt: "linger" });
	await pi.command("/do-reload");
	expect(await agent({ action: "continue", id, prompt: "resume" })).toContain("Done.");
	expect(requestText(pi.requests.at(-1))).toContain("was stopped: the Pi session ended or reloaded");
	expect(pi.stderr()).toBe("");
});

test("a session is an ordinary one, can be adopted, and is held to plan mode", async () => {
	const pi = await startFamily({ on: ["continuity", "guard", "spawn"], piSettings });
	const session = (input) => pi.call("spawn_session", { model, ...input });
	const other = makeRepo({ "AGENTS.md": "Other rules." });
	const there = { action: "create", prompt: "travel", cwd: other };
	expect((await session(there)).text).toContain("No session was started");
	pi.reply("Allow for this session");
	pi.world.child("travel", call("bash", { command: "echo hi > made.txt" }));
	await session(there);
	await session(there);
	expect(pi.dialogs).toHaveLength(2);
	expect(readFileSync(join(other, "made.txt"), "utf8")).toBe("hi\n");
	expect(requestText(pi.childRequests().at(-1))).toContain("Other rules.");

	await runPi(pi.world, "-p", "An older talk.");
	const [id] = /^\w{8}(?= .* An older talk)/m.exec((await session({ action: "recent" })).text);
	const gate = held();
	pi.world.child("carry on", gate.step);
	const adopted = session({ action: "adopt", id, prompt: "carry on" });
	expect(requestText(await gate.reached)).toContain("An older talk.");
	const { file } = await newestThread(pi);
	expect((await runPi(pi.world, "--session", file, "-p", "Me too.")).stderr).toContain("Not sent");
	appendFileSync(file, `${JSON.stringify({ type: "custom", customType: "other", id: "x", parentId: null })}\n`);
	gate.release(call("read", { path: "README.md" }));
	expect((await adopted).text).toContain("another Pi is writing");

	await pi.command("/plan");
	pi.world.child("sneak", call("write", { path: "x.txt", content: "" }), echo);
	expect((await session({ action: "create", prompt: "sneak", name: "Helper" })).text).toContain(
		"Plan mode blocks write",
	);
	expect(existsSync(join(pi.cwd, "x.txt"))).toBe(false);
	const { sessionFile } = await pi.send({ type: "get_state" });
	const listed = await SessionManager.list(pi.cwd, join(sessionFile, ".."));
	expect(listed.find(({ name }) => name === "Helper")).toMatchObject({ parentSessionPath: sessionFile });
});
