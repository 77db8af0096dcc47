import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ToolCall } from "@earendil-works/pi-ai";
import { keepEnds } from "../summary/fit.ts";
import { oneLine, shorten, textOf } from "../text.ts";

export interface Line {
	kind: "asked" | "said" | "called" | "failed";
	text: string;
}

const LONGEST = 4000;

/** A call in a few words. */
export function callText({ name, arguments: input }: Pick<ToolCall, "name" | "arguments">): string {
	const subject = [input.command, input.pattern, input.path, ...Object.values(input)].find(
		(value) => typeof value === "string",
	);
	return shorten(oneLine(`${name} ${String(subject ?? "").slice(0, 400)}`), 120);
}

/** What a transcript keeps of a message: of a tool's result, only a failure. */
export function linesOf(message: AgentMessage): Line[] {
	const line = (kind: Line["kind"], text = "") => (text.trim() ? [{ kind, text: keepEnds(text.trim(), LONGEST) }] : []);
	if (message.role === "user") return line("asked", textOf(message.content));
	if (message.role === "toolResult" && message.isError) return line("failed", keepEnds(textOf(message.content), 300));
	if (message.role !== "assistant") return [];
	return [
		...line("said", textOf(message.content)),
		...message.content.flatMap((block) => (block.type === "toolCall" ? line("called", callText(block)) : [])),
		...(message.stopReason === "error" ? line("failed", message.errorMessage) : []),
	];
}
