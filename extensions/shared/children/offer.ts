import type { Host } from "../capability.ts";
import type { Member } from "../contract/children.ts";
import { openChildSettings } from "./settings.ts";

/** Returns the function that gives the main model the tools of the roles that have a model, and withdraws the others'. */
export function createOfferer(leader: Host, members: Member[]): () => Promise<void> {
	const settings = openChildSettings(leader);
	const offered = new Map<Member, boolean>();
	return async () => {
		const values = await settings.get();
		for (const member of members) {
			const isWanted = member.name !== "spawn" && values[`${member.name}.model`] !== undefined;
			const was = offered.get(member);
			if (isWanted === (was ?? false)) continue;
			offered.set(member, isWanted);
			// Pi cannot unregister a tool.
			for (const tool of member.tools ?? [])
				member.host.pi.registerTool(isWanted ? tool : { ...tool, exposure: "hidden" });
			if (was === undefined) await member.onOffer?.();
		}
	};
}
