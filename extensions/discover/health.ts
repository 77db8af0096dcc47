import { type Host, load } from "../shared/capability.ts";
import type { Description, Health } from "../shared/contract/core.ts";
import { count, messageOf } from "../shared/text.ts";
import { remedyFor } from "../shared/tree/remedy.ts";
import type { CodeIndex } from "./code-index.ts";
import { toolsAction } from "./loadout/command.ts";
import { type Loadout, SETTINGS } from "./loadout/loadout.ts";

async function indexHealth(index: () => Promise<CodeIndex>): Promise<Health> {
	const { Declined } = await load(() => import("./code-index.ts"));
	try {
		const { files, pending } = await (await index()).ask("status");
		return {
			state: "ok",
			text: pending > 0 ? `indexing ${count(files + pending, "file")}` : `${count(files, "file")} indexed`,
		};
	} catch (error) {
		if (!(error instanceof Declined)) return { state: "failed", text: messageOf(error), fix: "Reinstall Pylon." };
		return { state: "warning", text: `No code index: ${error.reason}`, fix: remedyFor(error.reason) };
	}
}

export const describeDiscover = (host: Host, loadout: Loadout, index: () => Promise<CodeIndex>): Description => ({
	about: "Code search, and tools that load on demand",
	settings: SETTINGS,
	actions: { tools: toolsAction(host, loadout) },
	health: async () => [await indexHealth(index)],
});
