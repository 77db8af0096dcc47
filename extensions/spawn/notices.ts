import type { Host } from "../shared/capability.ts";
import { deliverNews } from "../shared/news.ts";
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

/** Tells the parent of background runs that have ended, on the branch that can see them. */
export function openNotices(host: Host) {
	const waiting = new Set<Notice>();

	const tellIfIdle = deliverNews(host, "pylon.spawn", async () => {
		if (waiting.size === 0) return undefined;
		const mask = (await host.bus.ask("guard.masker")) ?? String;
		const visible = new Set(threadsOnBranch(host).map(({ id }) => id));
		const due = [...waiting].filter(({ id }) => visible.has(id));
		if (due.length === 0) return undefined;
		for (const notice of due) waiting.delete(notice);
		const headlines = due.map(({ headline }) => mask(headline));
		for (const title of headlines) await report(host, { title });
		const text = mask(due.map((notice) => `${notice.headline}\n${notice.text}`).join("\n\n"));
		return { text, cause: headlines.join(", "), wakes: due.some(({ wakes }) => wakes) };
	});

	return (notice: Notice): Promise<void> => {
		waiting.add(notice);
		return tellIfIdle();
	};
}
