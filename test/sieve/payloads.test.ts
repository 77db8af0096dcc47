// What Pi sends to each provider after a fold, in a session with signed thinking and parallel calls.
import { fauxAssistantMessage } from "@earendil-works/pi-ai";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { expect, test } from "vitest";
import { makeWorld, only } from "../harness/home.ts";
import { startPi } from "../harness/rpc.ts";
import { scratch } from "../harness/scratch.ts";
import { endTurn, source } from "./work.ts";

const STEPS = 30;
const signature = (step) => Buffer.from(`signature ${step}`).toString("base64");
const reasoningItem = (step) =>
	JSON.stringify({ type: "reasoning", id: `rs_${step}`, summary: [], encrypted_content: signature(step) });

async function payloadAfterFold(api, sign = signature) {
	const world = await makeWorld({ packages: [only("sieve")], model: { api, reasoning: true } });
	const session = SessionManager.create(world.cwd, scratch("sessions"));
	session.appendMessage({ role: "user", content: "Read everything.", timestamp: 0 });
	for (let step = 1; step <= STEPS; step++) {
		const calls = ["a", "b"].map((side) => ({
			type: "toolCall",
			id: api === "openai-responses" ? `call_${step}${side}|fc_${step}${side}` : `call_${step}${side}`,
			name: "read",
			arguments: { path: `${side}${step}.ts` },
		}));
		const thinking = { type: "thinking", thinking: `Thought ${step}`, thinkingSignature: sign(step) };
		const message = fauxAssistantMessage([thinking, ...calls], { stopReason: "toolUse" });
		session.appendMessage({ ...message, api, provider: "script", model: "main" });
		for (const { id, arguments: input } of calls) {
			const content = [{ type: "text", text: source(input.path, step > STEPS - 3 ? 20 : 150) }];
			session.appendMessage({ role: "toolResult", toolCallId: id, toolName: "read", content, isError: false });
		}
	}
	expect(await endTurn(session)).not.toEqual([]);
	const pi = await startPi({ world, args: ["--session", session.getSessionFile()] });
	await pi.run("Go on.", { status: 400 });
	return pi.requests[0];
}

const KEPT = [STEPS - 2, STEPS - 1, STEPS];
const FOLD = expect.stringContaining("## Working set");

test("Anthropic", async () => {
	const { messages } = await payloadAfterFold("anthropic-messages");
	const blocks = (step, type, key) => ["a", "b"].map((side) => ({ type, [key]: `call_${step}${side}` }));
	expect(messages.filter(({ role }) => role !== "system")).toMatchObject([
		{ role: "user", content: [{ text: FOLD }] },
		...KEPT.flatMap((step) => [
			{
				role: "assistant",
				content: [{ thinking: `Thought ${step}`, signature: signature(step) }, ...blocks(step, "tool_use", "id")],
			},
			{ role: "user", content: blocks(step, "tool_result", "tool_use_id") },
		]),
		{ role: "user" },
	]);
});

test("OpenAI Responses", async () => {
	const { input } = await payloadAfterFold("openai-responses", reasoningItem);
	const items = (step, type) => ["a", "b"].map((side) => ({ type, call_id: `call_${step}${side}` }));
	expect(input.filter(({ role }) => role !== "developer")).toMatchObject([
		{ role: "user", content: [{ text: FOLD }] },
		...KEPT.flatMap((step) => [
			JSON.parse(reasoningItem(step)),
			...items(step, "function_call"),
			...items(step, "function_call_output"),
		]),
		{ role: "user" },
	]);
});

test("Google", async () => {
	const { contents } = await payloadAfterFold("google-generative-ai");
	const parts = (kind) => [{ [kind]: { name: "read" } }, { [kind]: { name: "read" } }];
	expect(contents).toMatchObject([
		{ role: "user", parts: [{ text: FOLD }] },
		...KEPT.flatMap((step) => [
			{ role: "model", parts: [{ thought: true, thoughtSignature: signature(step) }, ...parts("functionCall")] },
			{ role: "user", parts: parts("functionResponse") },
		]),
		{ role: "user" },
	]);
});
