import type { ToolRenderers } from "@earendil-works/pi-coding-agent";
import { Container } from "@earendil-works/pi-tui";
import { cached } from "../cached.ts";
import { drawRow, type Row } from "./row.ts";
import type { Arguments } from "./summary.ts";

const BUILT_IN = ["read", "bash", "powershell", "edit", "write", "grep", "find", "ls"];

/** Focus's row for a tool, unless the tool is another extension's and draws itself. */
export function toolRenderers(name: string, own: ToolRenderers | undefined, density: () => Row["view"]): ToolRenderers {
	if (own && (own.renderCall || own.renderResult) && !BUILT_IN.includes(name)) return own;
	return {
		renderShell: "self",
		// Call and result share one line. Pi asks for both before it draws either, so the call's slot draws it all.
		renderCall(args, theme, { state: shared, cwd, isPartial, isError, expanded, durationMs }) {
			const state = isPartial ? "running" : isError ? "failed" : "done";
			const view = () => (expanded ? "expanded" : density());
			const row = { name, args: (args ?? {}) as Arguments, cwd, state, durationMs } as const;
			return cached((width) => drawRow({ ...row, outcome: shared.outcome, view: view() }, theme, width), view);
		},
		renderResult(outcome, _options, _theme, { state: shared }) {
			shared.outcome = outcome;
			return new Container();
		},
	};
}
