// A scripted model behind an OpenAI-compatible endpoint on loopback.
import { once } from "node:events";
import { createServer } from "node:http";
import { stopLater } from "./scratch.ts";

export const tokens = (value) => Math.ceil((typeof value === "string" ? value : JSON.stringify(value)).length / 4);
export const textOf = (content) =>
	typeof content === "string" ? content : (content ?? []).map((block) => block.text ?? "").join("\n");

/** All the text of a request's messages. */
export const requestText = (request) => request.messages.map(({ content }) => textOf(content)).join("\n");

/** A step that calls one tool. */
export const call = (name, args = {}) => ({ calls: [{ name, args }] });

/** `answer(request)` returns a step: `{ text?, calls?: [{ name, args }], usage? }`, or `{ status }` to fail. */
export async function startModel(answer) {
	let callCount = 0;
	const server = createServer(async (incoming, outgoing) => {
		const request = JSON.parse(Buffer.concat(await incoming.toArray()).toString());
		const { text, calls = [], usage, status } = (await answer(request)) ?? { text: "Done." };
		if (status) return outgoing.writeHead(status).end(JSON.stringify({ error: { message: "Scripted failure" } }));
		const send = (chunk) => outgoing.write(`data: ${JSON.stringify({ id: "r", model: request.model, ...chunk })}\n\n`);
		const toolCalls = calls.map(({ id, name, args }, index) => ({
			index,
			id: id ?? `call_${++callCount}`,
			type: "function",
			function: { name, arguments: JSON.stringify(args) },
		}));
		outgoing.writeHead(200, { "content-type": "text/event-stream" });
		send({ choices: [{ index: 0, delta: { role: "assistant", content: text, tool_calls: toolCalls } }] });
		send({
			choices: [{ index: 0, delta: {}, finish_reason: calls.length ? "tool_calls" : "stop" }],
			usage: usage ?? { prompt_tokens: tokens(request), completion_tokens: tokens([text, calls]) },
		});
		outgoing.end("data: [DONE]\n\n");
	});
	await once(server.listen(0, "127.0.0.1").unref(), "listening");
	stopLater(() => server.close().closeAllConnections());
	return { url: `http://127.0.0.1:${server.address().port}/v1` };
}

/**
 * A model that plays `steps` in order, then says "Done.". A step can be a function of the request.
 * Requests without tools, such as a summary's, take no step: `aside(request)` answers them.
 */
export async function startScript(aside) {
	const steps = [];
	const requests = [];
	const { url } = await startModel((request) => {
		requests.push(request);
		const step = request.tools?.length ? steps.shift() : aside;
		return typeof step === "function" ? step(request) : step;
	});
	return { url, requests, steps, script: (...next) => void steps.splice(0, steps.length, ...next) };
}
