import type { Host } from "../shared/capability.ts";
import type { Action, Command } from "../shared/commands.ts";
import { count, formatDuration } from "../shared/text.ts";
import { report } from "../shared/ui/show.ts";
import type { Report } from "../shared/ui/views.ts";
import type { CodeIndex } from "./code-index.ts";
import type { Status } from "./indexer/protocol.ts";

const formatBytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

function statusReport(root: string, { files, pending, declarations, skipped, bytes }: Status): Report {
	const reasons = Object.entries(skipped).map(([reason, amount]) => `${amount.toLocaleString("en")} ${reason}`);
	const rows = [
		{ label: "Project", value: root },
		{ label: "Indexed", value: `${count(files, "file")}, ${count(declarations, "declaration")}` },
		{ label: "Skipped", value: reasons.sort().join(", ") || "none" },
		{ label: "On disk", value: `${formatBytes(bytes)}, for all projects` },
	];
	const subtitle = pending > 0 ? `building, ${count(pending, "file")} to go` : "complete";
	return { title: "Code index", subtitle, blocks: [{ kind: "fields", rows }] };
}

/** `lookAgain` makes the next question see changes from outside. */
export function indexCommand(host: Host, index: CodeIndex, lookAgain: () => void): Command {
	const action = (about: string, run: () => Promise<Report>): Action => ({
		about,
		async run() {
			lookAgain();
			await report(host, await run());
		},
	});
	async function finish(): Promise<Report> {
		const started = performance.now();
		const view = statusReport(index.root, await index.finish());
		return { ...view, subtitle: `complete in ${formatDuration(performance.now() - started)}` };
	}
	const status = action("Show what is indexed and what was skipped", async () =>
		statusReport(index.root, await index.ask("status")),
	);
	return {
		bare: status,
		actions: {
			status,
			refresh: action("Index what has changed, and wait until that is done", finish),
			rebuild: action("Index every file of the project again", async () => {
				await index.finish();
				await index.ask("forget");
				return finish();
			}),
			prune: action("Drop what no project uses any more", async () => {
				const before = await index.finish();
				const dropped = await index.ask("prune");
				const sizes = `${formatBytes(before.bytes)} to ${formatBytes((await index.ask("status")).bytes)}`;
				return { title: `Dropped ${count(dropped, "stored file")}. The index went from ${sizes}.` };
			}),
		},
	};
}
