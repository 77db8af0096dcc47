import type { Static } from "typebox";
import type { Host } from "../../shared/capability.ts";
import { recordWords } from "../../shared/records/words.ts";
import { type ToolResult, toolResult } from "../../shared/tool-result.ts";
import { ask } from "../../shared/ui/ask.ts";
import type { ASK_TOOL } from "../tools.ts";

const MOST_OPTIONS = 8;

export async function askQuestion(
	host: Host,
	{ question, options }: Static<typeof ASK_TOOL.parameters>,
	signal: AbortSignal | undefined,
): Promise<ToolResult> {
	if (options.length > MOST_OPTIONS) throw new Error(`Offer ${MOST_OPTIONS} options at most, not ${options.length}.`);
	if (!host.ctx.hasUI) {
		return toolResult("No dialog can be shown. Ask the question in prose in your reply, and stop.", "not shown");
	}
	const offered = options.map(({ label, tradeoff }, index) => ({
		id: String(index),
		label: index === 0 ? `${label} (recommended)` : label,
		detail: tradeoff,
	}));
	const choices = [...offered, { id: "other", label: "Type an answer", prompt: "Your answer" }];
	const reply = await ask(host, { kind: "card", asker: "Question", title: question, body: [], choices }, signal);
	if (!reply) return toolResult("The user dismissed the question without an answer.", "no answer");
	const picked = options[Number(reply.id)]?.label;
	recordWords(host.pi, { about: question, text: reply.text ?? "", picked });
	return picked === undefined
		? toolResult(`The user answered: ${reply.text}`, reply.text)
		: toolResult(`The user chose: ${picked}`, picked);
}
