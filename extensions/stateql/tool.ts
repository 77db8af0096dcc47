import { messageOf, shorten } from "../shared/text.ts";
import { type ToolResult, toolResult } from "../shared/tool-result.ts";
import { plainText } from "../shared/ui/plain-text.ts";
import type { Block } from "../shared/ui/views.ts";
import { connect, disconnect, removeProfile, saveProfile } from "./connect/commands.ts";
import type { Desk } from "./desk.ts";
import type { Handler, Input } from "./input.ts";
import { HISTORY_PAGE, historyBlocks, statusBlocks } from "./overview.ts";
import { alias, countRows, filter, inspect, query, rows, summary } from "./results/commands.ts";
import { exec } from "./writes/exec.ts";
import { apply, plan } from "./writes/plans.ts";
import { begin, commit, rollback } from "./writes/transactions.ts";

const LONGEST_ERROR = 4000;

const listing = (blocks: Block[]) => toolResult(plainText({ title: "", blocks }).trim() || "Nothing yet.");

const HANDLERS: Record<Input["command"], Handler> = {
	...{ connect, disconnect, save_profile: saveProfile, remove_profile: removeProfile },
	...{ inspect, query, rows, filter, count: countRows, summary, alias },
	...{ exec, plan, apply, begin, commit, rollback },
	status: async (desk) => listing(statusBlocks(desk)),
	history: async (desk, { limit = HISTORY_PAGE, offset }) => listing(historyBlocks(desk, Math.min(limit, 100), offset)),
};

/** Every answer tells of a transaction that ended unasked, until the model has taken that in. */
function withNews(desk: Desk, text: string): string {
	const news = [...desk.connections.values()].flatMap(({ brokenOff }) =>
		brokenOff && !text.includes(brokenOff) ? brokenOff : [],
	);
	return [text, ...news].join("\n");
}

export function stateqlTool(desk: Desk, input: Input, signal?: AbortSignal): Promise<ToolResult> {
	return desk.inTurn(async () => {
		try {
			if (signal?.aborted) throw new Error("Cancelled.");
			const { content, details } = await HANDLERS[input.command](desk, input, {
				signal,
				seconds: input.timeout_seconds,
			});
			return toolResult(withNews(desk, content[0]?.text ?? ""), details.summary);
		} catch (error) {
			throw new Error(withNews(desk, shorten(messageOf(error), LONGEST_ERROR)));
		}
	});
}
