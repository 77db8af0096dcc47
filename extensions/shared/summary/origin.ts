import type { ExtensionAPI, InputEvent } from "@earendil-works/pi-coding-agent";

/** Stands before a user-role message that is not, or not only, what the user typed. Pi stores no such difference. */
export const ORIGIN_ENTRY = "pylon.origin";

const MOST_WAITING = 100;

export interface Origin {
	version: 1;
	/** The `timestamp` of the message that it is about. */
	timestamp: number;
	/** What the user typed: `/review src` for an expanded template, and nothing for an extension's message. */
	typed: string;
}

/** Records origins. Every capability that builds summaries calls it; the first to see a message writes its record. */
export function recordOrigins(pi: ExtensionAPI): void {
	let waiting: InputEvent[] = [];
	pi.on("input", (input) => {
		// Only the order tells which template a message came from, so one that was never sent must not linger.
		const earlier = waiting.filter(({ text }) => input.streamingBehavior || !text.startsWith("/"));
		waiting = [...earlier.slice(-MOST_WAITING), input];
	});
	pi.on("message_end", ({ message }, { sessionManager }) => {
		if (message.role !== "user") return;
		const [first] = typeof message.content === "string" ? [{ text: message.content }] : message.content;
		const sent = first && "text" in first ? first.text : "";
		const input =
			waiting.find(({ text }) => text === sent) ?? waiting.find(({ text }) => text.startsWith("/")) ?? waiting.at(-1);
		waiting = waiting.filter((other) => other !== input);
		const typed = input && input.source !== "extension" ? input.text : "";
		const leaf = sessionManager.getLeafEntry();
		const recorded = leaf?.type === "custom" && (leaf.data as Origin | undefined)?.timestamp === message.timestamp;
		if (typed !== sent && !recorded)
			pi.appendEntry<Origin>(ORIGIN_ENTRY, { version: 1, timestamp: message.timestamp, typed });
	});
}
