import type { ToolCallEventResult } from "@earendil-works/pi-coding-agent";
import type { Host } from "../../shared/capability.ts";
import { isReadOnlyTool } from "../../shared/read-only-tools.ts";

// These only reach other tools, and each of those calls comes through here again.
const GO_BETWEENS = ["codemode", "tool_search"];

/** Plan mode's gate: a tool is blocked unless it is known to change nothing, or to refuse changes by itself. */
export async function blockChanges(
	{ pi, bus }: Pick<Host, "pi" | "bus">,
	toolName: string,
	wayOut = "call submit_plan",
): Promise<ToolCallEventResult | undefined> {
	if (isReadOnlyTool(pi, toolName)) return undefined;
	const tool = pi.getAllTools().find(({ name }) => name === toolName);
	if (GO_BETWEENS.includes(toolName) && tool?.sourceInfo.source === "builtin") return undefined;
	if (await bus.ask(`plan.selfGuarded.${toolName}`)) return undefined;
	return { block: true, reason: `Plan mode blocks ${toolName}. Keep to reading, then ${wayOut}.` };
}
