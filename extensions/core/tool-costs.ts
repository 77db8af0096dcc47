import { estimateTokens, type SessionEntry } from "@earendil-works/pi-coding-agent";
import { promptTokens } from "../shared/usage.ts";

export interface ToolCost {
	calls: number;
	/** Of its arguments and results, each counted once. */
	tokens: number;
	usd: number;
}

/**
 * What each tool cost along a branch: writing its arguments, the model calls inside it, and its share of every
 * request that carried its calls and results. Providers bill whole requests, so the shares are estimates.
 */
export function toolCosts(branch: SessionEntry[]): Map<string, ToolCost> {
	const costs = new Map<string, ToolCost>();
	// The price of one token held in every request so far. A text pays the rise between its arrival and its removal.
	let rent = 0;
	const held = new Map<string, { cost: ToolCost; tokens: number; since: number }[]>();

	function hold(entryId: string, tool: string, tokens: number): ToolCost {
		const cost = costs.get(tool) ?? { calls: 0, tokens: 0, usd: 0 };
		costs.set(tool, cost);
		cost.tokens += tokens;
		held.get(entryId)?.push({ cost, tokens, since: rent });
		return cost;
	}

	function release(entryId: string) {
		for (const { cost, tokens, since } of held.get(entryId) ?? []) cost.usd += tokens * (rent - since);
		held.delete(entryId);
	}

	for (const entry of branch) {
		held.set(entry.id, []);
		if (entry.type === "context_edit") release(entry.targetId);
		if (entry.type === "compaction") {
			for (const id of held.keys()) {
				if (id === entry.firstKeptEntryId) break;
				release(id);
			}
		}
		if (entry.type !== "message") continue;
		const { message } = entry;
		if (message.role === "toolResult") {
			hold(entry.id, message.toolName, estimateTokens(message)).usd += message.usage?.cost.total ?? 0;
		} else if (message.role === "assistant") {
			const { usage } = message;
			rent += (usage.cost.total - usage.cost.output) / (promptTokens(usage) || 1);
			for (const block of message.content) {
				if (block.type !== "toolCall") continue;
				const tokens = estimateTokens({ ...message, content: [block] });
				const cost = hold(entry.id, block.name, tokens);
				cost.calls++;
				cost.usd += usage.cost.output * Math.min(1, tokens / (usage.output || 1));
			}
		}
	}
	for (const id of held.keys()) release(id);
	return costs;
}
