import { defineTool } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { capability, load } from "../shared/capability.ts";
import { joinChildren } from "../shared/children/join.ts";
import type { Hub } from "../shared/contract/children.ts";

export default capability(async (host) => {
	const repoScout = defineTool({
		name: "repo_scout",
		label: "Scout",
		description:
			"Have a cheap read-only agent explore the repository and report with checked path:line citations. Use it when an answer takes many searches and reads. It sees only the task.",
		parameters: Type.Object({ task: Type.String() }),
		annotations: { readOnlyHint: true },
		execute: async (_id, { task }, signal) =>
			(await load(() => import("./repo.ts"))).scoutRepository(host, await hub.open(), task, signal),
	});
	const hub: Hub = await joinChildren({
		name: "scout",
		about: "A cheap model for reconnaissance",
		host,
		tools: [repoScout],
	});
});
