import { DEFAULT_MAX_BYTES } from "@earendil-works/pi-coding-agent";
import type { Host } from "../../shared/capability.ts";
import { currentTree, openTree } from "../../shared/tree/open.ts";

/** Whole files' diffs while they fit. The others are named. */
export function capDiff(diff: string, room: number): string {
	const leftOut: string[] = [];
	let shown = "";
	for (const file of diff.split(/^(?=diff --git )/m)) {
		if (shown.length + file.length <= room) shown += file;
		else leftOut.push(/ "?b\/(.*?)"?\n/.exec(file)?.[1] ?? "");
	}
	if (leftOut.length === 0) return shown;
	const more = leftOut.length > 100 ? ` and ${leftOut.length - 100} more` : "";
	return `${shown}\nChanged too, but left out for length (read them): ${leftOut.slice(0, 100).join(", ")}${more}`;
}

/** What has changed since `baseTree`, by any route, fit to send to the model. */
export async function diffSince(host: Host, baseTree: string | undefined): Promise<string> {
	const { store } = await openTree(host);
	const now = await currentTree(host);
	if (!baseTree || !now || !(await store.has(baseTree))) {
		return "No snapshot from the time of approval is stored. Read the changed files instead.";
	}
	const mask = await host.bus.ask("guard.masker");
	const diff = capDiff(await store.diff(baseTree, now), DEFAULT_MAX_BYTES);
	return mask?.(diff) ?? diff;
}
