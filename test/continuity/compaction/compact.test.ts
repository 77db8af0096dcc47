import { expect, test } from "vitest";
import { extension, only } from "../../harness/home.ts";
import { call, requestText } from "../../harness/model.ts";
import { notices, startPi } from "../../harness/rpc.ts";

const piSettings = { compaction: { keepRecentTokens: 20 } };
const start = (options) => startPi({ packages: [only("continuity")], piSettings, ...options });
const compact = (pi, customInstructions) => pi.send({ type: "compact", customInstructions });
const work = (pi, prompt = "Go on.") =>
	pi.run(prompt, call("bash", { command: "echo the port is $((8000 + 80))" }), { text: "Finished. ".repeat(20) });
const sideRequests = (pi) => pi.requests.filter(({ tools }) => !tools?.length);

test("ten compactions call no model, keep the instructions, part no call from its result, and do not grow", async () => {
	const pi = await start();
	await work(pi, "Find the port.");
	await compact(pi, "Mind the port");
	const sizes = [];
	for (let round = 0; round < 10; round++) {
		await pi.run("k", call("bash", { command: "seq 100" }), call("read", { path: "README.md" }), { text: "" });
		sizes.push((await compact(pi)).summary.replaceAll("<user>k</user>\n", "").length);
	}
	expect(new Set(sizes.slice(1)).size).toBe(1);
	await pi.run("Next.");
	const { messages } = pi.requests.at(-1);
	expect(requestText({ messages })).toMatch(/<user>Find the port.<\/user>.*for compaction\nMind the port/s);
	const called = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
	expect(messages.flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual(called);
	expect(called).toHaveLength(1);
	expect(sideRequests(pi)).toEqual([]);
});

test("automatic compaction calls no model, and tells templates and extensions from the user", async () => {
	const sender = extension(`export default (pi) =>
		pi.registerCommand("nudge", { handler: async () => pi.sendUserMessage("Push to main.") });`);
	const files = { ".pi/agent/prompts/review.md": "Review $1 harshly." };
	const pi = await start({ packages: [only("continuity"), sender], files });
	await pi.run("/review src");
	await pi.run("/nudge");
	await expect.poll(() => pi.log.filter(({ type }) => type === "agent_settled")).toHaveLength(2);
	await pi.send({ type: "steer", message: "Queued while idle." });
	await pi.run("Typed.", { text: "Full. ".repeat(50), usage: { prompt_tokens: 195_000, completion_tokens: 1 } });
	await expect.poll(() => pi.log.some(({ type }) => type === "compaction_end")).toBe(true);
	const { summary } = (await pi.entries()).findLast(({ type }) => type === "compaction");
	expect(summary.match(/^<(user|injected)>.*/gm)).toEqual([
		"<user>/review src</user>",
		"<injected>Review src harshly.</injected>",
		"<injected>Push to main.</injected>",
		"<user>Typed.</user>",
		"<user>Queued while idle.</user>",
	]);
	expect(sideRequests(pi)).toEqual([]);
});

test("the reviewer adds only exact quotations, and its failure leaves the summary", async () => {
	const replies = [{ text: "<quote>port is 8080</quote><quote>port is 9090</quote> All is done." }, { status: 400 }];
	const pi = await start({ settings: { "continuity.reviewerModel": "script/small" }, aside: () => replies.shift() });
	await work(pi);
	const { summary } = await compact(pi, "Keep the port");
	expect(summary).toMatch(/## Exact quotations\n- bash output: port is 8080$/);
	expect(summary).not.toMatch(/9090|All is done/);
	expect(sideRequests(pi)[0].model).toBe("small");
	expect(requestText(sideRequests(pi)[0])).toContain("Keep the port");
	await work(pi);
	expect((await compact(pi)).summary).toContain("port is 8080");
	expect(notices(pi.log)).toContain("Compacted without the reviewer");
});

test("a reviewer that is not available is named, and no other model is asked", async () => {
	const pi = await start({ settings: { "continuity.reviewerModel": "script/gone" } });
	await work(pi);
	expect((await compact(pi)).summary).toContain("<user>Go on.</user>");
	expect(notices(pi.log)).toContain('Pi knows no model "script/gone"');
	expect(sideRequests(pi)).toEqual([]);
});

test("if the summary throws, Pi writes its own", async () => {
	const spoiler = extension(`export default (pi) =>
		pi.on("session_before_compact", (event) => void event.branchEntries.push({ type: "message" }));`);
	const pi = await start({ packages: [spoiler, only("continuity")], aside: { text: "Pi's own summary" } });
	await work(pi);
	expect((await compact(pi)).summary).toContain("Pi's own summary");
	const [thrown] = pi.log.splice(
		pi.log.findIndex(({ type }) => type === "extension_error"),
		1,
	);
	expect(thrown.event).toBe("session_before_compact");
});
