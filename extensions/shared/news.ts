import type { Host } from "./capability.ts";
import type { RunCause } from "./contract/timeline.ts";

export interface News {
	/** For the model, already masked. */
	text: string;
	/** What it is about, in a few words. */
	cause: string;
	/** Whether it is worth a turn of an idle agent's. */
	wakes: boolean;
}

/**
 * Tells the agent of background work at the next moment that suits: after a tool call, when a run ends, or at once
 * if it is idle. News waits with its owner until `take`, because Esc would discard it from Pi's queue. After the user
 * has interrupted a run, nothing wakes the agent. Returns the function to call when there may be news.
 */
export function deliverNews(
	host: Host,
	customType: string,
	take: () => Promise<News | undefined>,
	lastRun = { interrupted: false },
): () => Promise<void> {
	const { pi } = host;

	async function tell(mayWake: boolean) {
		const news = host.signal.aborted ? undefined : await take();
		if (!news) return;
		const details: RunCause = { cause: news.cause };
		const triggerTurn = mayWake && news.wakes && !lastRun.interrupted && !host.signal.aborted;
		pi.sendMessage(
			{ customType, content: `[Not from the user]\n${news.text}`, display: false, details },
			{ triggerTurn },
		);
	}

	pi.on("tool_execution_end", () => tell(false));
	pi.on("session_tree", () => tell(false));
	pi.on("agent_settled", ({ aborted }) => {
		lastRun.interrupted = aborted;
		return tell(true);
	});
	return async () => (!host.signal.aborted && host.ctx.isIdle() ? tell(true) : undefined);
}
