import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

// Pi's own readers carry no annotation.
const READERS = ["read", "grep", "find", "ls"];

/** Whether a tool is known to change nothing. */
export const isReadOnlyTool = (pi: ExtensionAPI, toolName: string): boolean =>
	READERS.includes(toolName) ||
	pi.getAllTools().some((tool) => tool.name === toolName && tool.annotations?.readOnlyHint);
