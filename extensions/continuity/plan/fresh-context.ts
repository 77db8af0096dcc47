import type { Host } from "../../shared/capability.ts";
import { summaryBudget, userWords } from "../../shared/summary/summary.ts";

/**
 * Makes the next message of `customType` the start of the context, after the user's own words. Pi takes a compaction only at the
 * end of a turn, so the first request is cut by hand to the same text, and the compaction follows it.
 */
export function startFreshAt({ pi, ctx: { sessionManager, model } }: Host, customType: string): void {
	const words = userWords(sessionManager.getBranch(), summaryBudget(model?.contextWindow));
	const summary = `Planning is over. This is what the user typed and picked up to then:\n${words}`;
	const stopCutting = pi.on("context", ({ messages }) => {
		const start = messages.findLastIndex((message) => message.role === "custom" && message.customType === customType);
		if (start < 0 || messages.slice(start).some(({ role }) => role === "assistant")) return undefined;
		const stopWaiting = pi.on("turn_end", ({ entries }) => {
			stopWaiting();
			const first = sessionManager
				.getBranch()
				.findLast((entry) => entry.type === "custom_message" && entry.customType === customType);
			return first && { entries: [...entries, { type: "compaction", summary, firstKeptEntryId: first.id }] };
		});
		stopCutting();
		return {
			messages: [
				{ role: "compactionSummary", summary, tokensBefore: 0, timestamp: Date.now() },
				...messages.slice(start),
			],
		};
	});
	const stopWatching = pi.on("agent_settled", () => {
		stopCutting();
		stopWatching();
	});
}
