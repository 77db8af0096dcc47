// Keeps a password that the model puts in a URL out of the session, the screen and Pi's events.
import type { AssistantMessage, ToolCall } from "@earendil-works/pi-ai";
import type { MessageStartEvent, MessageUpdateEvent } from "@earendil-works/pi-coding-agent";
import type { Desk } from "../desk.ts";
import { takePassword } from "./commands.ts";
import { splitPassword } from "./target.ts";

type Block = AssistantMessage["content"][number];

const isOwnCall = (block: Block | undefined): block is ToolCall =>
	block?.type === "toolCall" && block.name === "stateql";

function withUrls(call: ToolCall, change: (url: string) => string): ToolCall {
	const changed = Object.entries(call.arguments).map(([key, value]) => {
		const mayBeUrl = typeof value === "string" && key !== "sql" && (key === "target" || value.includes("://"));
		return [key, mayBeUrl ? change(value) : value];
	});
	return { ...call, arguments: Object.fromEntries(changed) };
}

/** The message as the session keeps it. The password is moved into memory. */
export function withoutPasswords(desk: Desk, message: AssistantMessage): AssistantMessage {
	const cleaned = (block: Block) => (isOwnCall(block) ? withUrls(block, (url) => takePassword(desk, url)) : block);
	return { ...message, content: message.content.map(cleaned) };
}

/**
 * Half a URL does not tell a password from a port, so a call streams without its URLs. The other arguments stay, since
 * the terminal takes a call's row from these events alone. Pi has no hook for this, but it hands extensions these
 * objects before its listeners, and builds the message from others.
 */
export function holdBack(event: MessageStartEvent | MessageUpdateEvent): void {
	const message = event.message as AssistantMessage;
	// A provider keeps the raw text of the arguments in fields of its own.
	const bare = ({ type, id, name, arguments: input }: ToolCall) => ({ type, id, name, arguments: input });
	message.content = message.content.map((block) => (isOwnCall(block) ? withUrls(bare(block), () => "…") : block));
	const update = event.type === "message_update" ? event.assistantMessageEvent : undefined;
	if (update?.type === "toolcall_delta" && isOwnCall(message.content[update.contentIndex])) update.delta = "";
	if (update?.type === "toolcall_end" && isOwnCall(update.toolCall))
		update.toolCall = withUrls(update.toolCall, (url) => splitPassword(url).rest);
}
