import type { FileEntry } from "@earendil-works/pi-coding-agent";
import type { Host } from "../../shared/capability.ts";
import { count, formatCost, formatTokens } from "../../shared/text.ts";
import { type ToolResult, toolResult } from "../../shared/tool-result.ts";
import { promptTokens, usageOf } from "../../shared/usage.ts";
import { entriesOf, pastSessions } from "./files.ts";

const MOST_TOOLS = 20;

async function entriesWithId(host: Host, id: string | undefined, signal?: AbortSignal) {
	const current = host.ctx.sessionManager;
	if (!id || id === current.getSessionId()) return current.getEntries();
	for await (const session of pastSessions(host, true)) {
		if (session.id === id) return entriesOf(session.path, () => true, signal);
	}
	throw new Error(`There is no session "${id}". search_sessions gives their ids.`);
}

export async function sessionStats(host: Host, id: string | undefined, signal?: AbortSignal): Promise<ToolResult> {
	const total = { user: 0, assistant: 0, compactions: 0, input: 0, cached: 0, output: 0, cost: 0 };
	const tools = new Map<string, { calls: number; failed: number }>();
	const models = new Set<string>();
	const entries: Iterable<FileEntry> | AsyncIterable<FileEntry> = await entriesWithId(host, id, signal);
	for await (const entry of entries) {
		if (entry.type === "session") continue;
		const { model = "", usage } = usageOf(entry) ?? {};
		if (usage) {
			models.add(model);
			total.input += promptTokens(usage);
			total.cached += usage.cacheRead;
			total.output += usage.output;
			total.cost += usage.cost.total;
		}
		if (entry.type === "compaction") total.compactions++;
		const message = entry.type === "message" ? entry.message : undefined;
		if (message?.role === "user" || message?.role === "assistant") total[message.role]++;
		if (message?.role !== "toolResult") continue;
		const { calls, failed } = tools.get(message.toolName) ?? { calls: 0, failed: 0 };
		tools.set(message.toolName, { calls: calls + 1, failed: failed + Number(message.isError) });
	}
	const used = [...tools]
		.sort(([, one], [, other]) => other.calls - one.calls)
		.map(([name, { calls, failed }]) => `${name} ${calls}${failed ? ` (${failed} failed)` : ""}`);
	const lines = [
		`${count(total.user, "prompt")}, ${count(total.assistant, "reply", "replies")}, ${count(total.compactions, "compaction")}`,
		`Tokens: ${formatTokens(total.input)} in (${formatTokens(total.cached)} cached), ${formatTokens(total.output)} out, ${formatCost(total.cost)}`,
		`Models: ${[...models].join(", ") || "none"}`,
		`Tools: ${used.slice(0, MOST_TOOLS).join(", ") || "none"}${used.length > MOST_TOOLS ? `, ${used.length - MOST_TOOLS} more` : ""}`,
	];
	return toolResult(lines.join("\n"), `${count(total.user, "prompt")}, ${formatCost(total.cost)}`);
}
