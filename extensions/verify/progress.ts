import type { Host } from "../shared/capability.ts";
import { formatDuration } from "../shared/text.ts";
import { showWidget } from "../shared/ui/show.ts";
import type { ListItem } from "../shared/ui/views.ts";
import type { Result } from "./execute.ts";
import type { Check } from "./find/checks.ts";

const FINISHED_SHOWN = 3;

export const resultItem = ({ name, command, passed, ran }: Result): ListItem => ({
	text: name,
	mark: passed ? "done" : "failed",
	note: [command !== name && command, ran?.problem, ran ? formatDuration(ran.ms) : "not run again"]
		.filter(Boolean)
		.join(" · "),
});

/** A widget with the running check and the last to finish. `results` grows as they do. */
export function showProgress(host: Host, checks: Check[], results: Result[]) {
	let started = 0;
	let timer: NodeJS.Timeout | undefined;
	const elapsed = () => performance.now() - started;

	function draw() {
		const check = checks[results.length];
		if (!check || host.signal.aborted) return;
		const note = `${check.command} · ${Math.floor(elapsed() / 1000)}s`;
		const items = [
			...results.slice(-FINISHED_SHOWN).map(resultItem),
			{ text: check.name, mark: "active" as const, note },
		];
		const subtitle = `${results.length + 1} of ${checks.length}`;
		void showWidget(host, "verify", { title: "Verifying", subtitle, blocks: [{ kind: "list", items }] });
	}

	return {
		elapsed,
		startNext(): void {
			started = performance.now();
			timer ??= setInterval(draw, 1000);
			draw();
		},
		async stop(): Promise<void> {
			clearInterval(timer);
			if (!host.signal.aborted) await showWidget(host, "verify", undefined);
		},
	};
}
