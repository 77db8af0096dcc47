import type { ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";

declare module "../bus.ts" {
	interface Questions {
		/**
		 * What a `write`, `edit` or `apply_patch` call would change, as a diff in Pi's display format, or why it would
		 * fail. Nothing is written, and nothing is masked. `ctx` is that of the session that makes the call.
		 */
		"edit.preview": (
			toolName: string,
			input: Record<string, unknown>,
			ctx: Pick<ExtensionContext, "cwd" | "sessionManager">,
		) => { diff: string } | { error: string };
		/**
		 * `read`, `edit` and, for a model trained on it, `apply_patch`, as a child session's `customTools`. They keep
		 * no state: the folder and what was shown come from the session that calls them.
		 */
		"edit.tools": (modelId: string) => ToolDefinition[];
	}
}
