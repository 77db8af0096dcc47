import type { Host } from "../shared/capability.ts";
import { report } from "../shared/ui/show.ts";
import { threadsOnBranch } from "./threads.ts";

export interface Notice {
	/** The thread's. */
	id: string;
	headline: string;
	text: string;
	/** Whether it is worth a turn of the parent's. */
	wakes: boolean;
}

/** Tells the parent of background runs that have ended. Notices wait here, not in Pi's queue, where Esc would discard them. */
export function openNotices(host: Host) {
	const { pi } = host;
	const waiting = new Set<Notice>();
	let wasInterrupted = false;

	async function tell(mayWake: boolean) {
		if (waiting.size === 0) return;
		const mask = (await host.bus.ask("guard.masker")) ?? String;
		const visible = new Set(threadsOnBranch(host).map(({ id }) => id));
		const due = [...waiting].filter(({ id }) => visible.has(id));
		if (due.length === 0) return;
		for (const notice of due) waiting.delete(notice);
		for (const { headline } of due) await report(host, { title: mask(headline) });
		const content = mask(
			`[Not from the user]\n${due.map(({ headline, text }) => `${headline}\n${text}`).join("\n\n")}`,
		);
		const triggerTurn = mayWake && !wasInterrupted && !host.signal.aborted && due.some(({ wakes }) => wakes);
		pi.sendMessage({ customType: "pylon.spawn", content, display: false }, { triggerTurn });
	}

	pi.on("tool_execution_end", () => tell(false));
	pi.on("session_tree", () => tell(false));
	pi.on("agent_settled", ({ aborted }) => {
		wasInterrupted = aborted;
		return tell(true);
	});
	return async (notice: Notice): Promise<void> => {
		waiting.add(notice);
		if (host.ctx.isIdle()) await tell(true);
	};
}
