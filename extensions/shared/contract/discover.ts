import type { ToolDefinition } from "@earendil-works/pi-coding-agent";

declare module "../bus.ts" {
	interface Questions {
		/**
		 * `symbol_search`, `code_search` and `relationship_graph`, less any that the user turned off, as a child
		 * session's `customTools`. They change nothing, and search the parent's project whatever the child's folder.
		 */
		"discover.tools": () => ToolDefinition[];
	}
}
