import type { Usage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";

/** What an entry was billed, and by which model, for each kind of entry that Pi counts in a session's cost. */
export function usageOf(entry: SessionEntry): { model: string; usage: Usage } | undefined {
	if (entry.type === "usage") return { model: `${entry.provider}/${entry.model}`, usage: entry.usage };
	if (entry.type === "compaction" || entry.type === "branch_summary") {
		return entry.usage && { model: "summaries", usage: entry.usage };
	}
	if (entry.type !== "message") return undefined;
	const { message } = entry;
	if (message.role === "assistant") {
		return { model: `${message.provider}/${message.responseModel ?? message.model}`, usage: message.usage };
	}
	return message.role === "toolResult" && message.usage ? { model: "inside tools", usage: message.usage } : undefined;
}

/** The size of the request, cached or not. */
export const promptTokens = ({ input, cacheRead, cacheWrite }: Usage): number => input + cacheRead + cacheWrite;
