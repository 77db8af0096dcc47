import { existsSync, readdirSync } from "node:fs";
import { defineTool, getAgentDir } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { capability, load, once } from "../shared/capability.ts";
import { joinChildren } from "../shared/children/join.ts";
import type { Hub } from "../shared/contract/children.ts";

export default capability(async (host) => {
	const foreman = once(async () => new (await load(() => import("./foreman.ts"))).Foreman(host));
	const tool = defineTool({
		name: "grunt",
		label: "Grunt",
		description:
			"Have a cheap worker implement a well-specified slice in its own worktree. It sees only the task. Its changes are merged here if the checks pass. Independent slices can run in parallel.",
		parameters: Type.Object({
			task: Type.String(),
			checks: Type.Optional(Type.Array(Type.String(), { description: "Only these, by name" })),
		}),
		execute: async (_id, input, signal) => (await foreman()).assign(await hub.open(), input, signal),
	});
	const hub: Hub = await joinChildren({
		name: "grunt",
		about: "A cheap model for implementation",
		host,
		tools: [tool],
		async onOffer() {
			const worktrees = `${getAgentDir()}/pylon/grunt/worktrees`;
			if (existsSync(worktrees) && readdirSync(worktrees).length > 0) await (await foreman()).recover();
		},
		extras: async () => (await load(() => import("./command.ts"))).gruntExtras(host, foreman),
	});
});
