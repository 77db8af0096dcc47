import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { AssistantMessage } from "@earendil-works/pi-ai";
import { LINE_PREFIX } from "../../shared/numbered.ts";
import type { Context } from "../fold/context.ts";

/** Every string in a value, leaving out images and thinking. */
function stringsIn(value: unknown, key = ""): string[] {
	if (typeof value === "string") return ["data", "thinking", "thinkingSignature"].includes(key) ? [] : [value];
	return value && typeof value === "object"
		? Object.entries(value).flatMap(([name, item]) => stringsIn(item, name))
		: [];
}

const visible = new WeakMap<AgentMessage, string>();

function visibleText(message: AgentMessage): string {
	const text = visible.get(message) ?? stringsIn("content" in message ? message.content : message).join("\n");
	visible.set(message, text);
	return text;
}

const linesOf = (text: string) =>
	text
		.split("\n")
		.map((line) => line.replace(LINE_PREFIX, "").trim())
		.filter((line) => line.length > 3);

/** Tells whether the text that an edit replaces was in the request. Only edits by `oldText` say what that was. */
export class Sight {
	readonly #seen = new Set<string>();

	note(message: AgentMessage): void {
		for (const line of linesOf(visibleText(message))) this.#seen.add(line);
	}

	/** The lines replaced by each edit of a step, for the edits whose lines the session had shown at some time. */
	editsOf({ content }: AssistantMessage): string[][] {
		return content
			.flatMap((block) => (block.type === "toolCall" && block.name === "edit" ? [block.arguments] : []))
			.map((input) => [input.edits ?? input].flat().map((edit) => (edit as { oldText?: unknown } | null)?.oldText))
			.map((replaced) => linesOf(stringsIn(replaced).join("\n")))
			.filter((lines) => lines.length > 0 && lines.every((line) => this.#seen.has(line)));
	}
}

export function shows(context: Context, lines: string[]): boolean {
	const texts = context.flatMap(({ messages }) => messages.map(visibleText));
	return lines.every((line) => texts.findLast((text) => text.includes(line)));
}
