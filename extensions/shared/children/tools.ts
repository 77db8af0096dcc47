import { createBashToolDefinition, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Host } from "../capability.ts";
import type { Brief } from "../contract/children.ts";
import { watchedShell } from "../process-tree.ts";
import { shellPathOf } from "../programs.ts";
import { READERS } from "../read-only-tools.ts";

export const CHANGERS = ["bash", "powershell", "edit", "write"];

/** A child's tools, as `createAgentSession` takes them. */
export async function toolsFor({ pi, bus, ctx }: Host, modelId: string, { tools, customTools = [], cwd, env }: Brief) {
	const active = pi.getActiveTools();
	const names = tools.filter((name) => READERS.includes(name) || active.includes(name));
	const editing = ((await bus.ask("edit.tools", modelId)) ?? []).filter(({ name }) =>
		names.includes(name === "apply_patch" ? "edit" : name),
	);
	const definitions = [...editing, ...customTools];
	if (names.includes("bash")) {
		const bash = createBashToolDefinition(cwd ?? ctx.cwd, {
			operations: watchedShell(shellPathOf(pi)),
			commandPrefix: pi.getSettings().shellCommandPrefix,
			spawnHook: (spawn) => ({ ...spawn, env: { ...spawn.env, ...env } }),
		});
		definitions.push(bash as ToolDefinition);
	}
	return { tools: [...names, ...definitions.map(({ name }) => name)], customTools: definitions };
}
