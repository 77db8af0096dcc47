import type { Static } from "typebox";
import type { Host } from "../shared/capability.ts";
import { refuseInPlanMode, refuseSecrets } from "../shared/refusals.ts";
import { count } from "../shared/text.ts";
import { type ToolResult, toolResult } from "../shared/tool-result.ts";
import { openBacklog, type Papercut } from "./backlog.ts";
import type { PapercutParameters } from "./index.ts";

const PAGE = 30;
const MOVES = { resolve: "resolved", dismiss: "dismissed", reopen: "open" } as const;

const lineOf = ({ id, status, count: times, text, note }: Papercut) =>
	`#${id} ${status}${times > 1 ? ` ×${times}` : ""}: ${text}${note && ` (${note})`}`;

export async function papercutTool({ bus, ctx }: Host, input: Static<PapercutParameters>): Promise<ToolResult> {
	const { action, text = "", ids = [], note = "", status = "open", offset = 0 } = input;
	const backlog = openBacklog(ctx.cwd);
	if (action === "list") {
		const all = backlog.list(status);
		const lines = all.slice(offset, offset + PAGE).map(lineOf);
		if (all.length > offset + PAGE) lines.push(`${all.length - offset - PAGE} more: use offset ${offset + PAGE}.`);
		return toolResult(lines.join("\n") || "None.", count(all.length, "papercut"));
	}
	await refuseInPlanMode(bus, "changes to the backlog");
	await refuseSecrets(bus, `${text}\n${note}`);
	if (action === "record") return toolResult(lineOf(backlog.record(text)));
	backlog.move(ids, MOVES[action], note);
	return toolResult(`${count(ids.length, "papercut")} now ${MOVES[action]}.`);
}
