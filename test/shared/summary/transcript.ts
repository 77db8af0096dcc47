// Builds a branch in one of Pi's own in-memory sessions.
import { fauxAssistantMessage } from "@earendil-works/pi-ai";
import { SessionManager } from "@earendil-works/pi-coding-agent";

export function transcript(session = SessionManager.inMemory("/project")) {
	let clock = 0;
	const script = {
		session,
		branch: () => session.getBranch(),
		user: (text) => session.appendMessage({ role: "user", content: [{ type: "text", text }], timestamp: ++clock }),
		agent: (text) => session.appendMessage(fauxAssistantMessage(text)),
		record: (type, data) => session.appendCustomEntry(`pylon.${type}`, { version: 1, ...data }),
		/** One step: a call and its result. `more` goes into the result. Returns the result's entry id. */
		call(name, input, text = "ok", more = {}) {
			const id = `call_${++clock}`;
			session.appendMessage(
				fauxAssistantMessage([{ type: "toolCall", id, name, arguments: input }], { stopReason: "toolUse" }),
			);
			const result = { role: "toolResult", toolCallId: id, toolName: name, isError: false, timestamp: clock };
			return session.appendMessage({ ...result, content: [{ type: "text", text }], ...more });
		},
		fail: (name, input, text) => script.call(name, input, text, { isError: true }),
	};
	return script;
}
