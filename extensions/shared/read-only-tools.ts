import { aborted } from "node:util";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

/** Pi's own readers, which carry no annotation. */
export const READERS = ["read", "grep", "find", "ls"];

/** Whether a tool is known to change nothing. */
export const isReadOnlyTool = (pi: ExtensionAPI, toolName: string): boolean =>
	READERS.includes(toolName) ||
	pi.getAllTools().some((tool) => tool.name === toolName && tool.annotations?.readOnlyHint);

/**
 * Holds a call that could change something until `prepare` is done, or the user presses Esc: a first capture can
 * take long. Says whether such a call now goes ahead.
 */
export async function holdChange(
	pi: ExtensionAPI,
	{ signal }: ExtensionContext,
	toolName: string,
	prepare: () => Promise<void>,
): Promise<boolean> {
	if (isReadOnlyTool(pi, toolName)) return false;
	const prepared = prepare();
	await Promise.race(signal ? [prepared, aborted(signal, prepared)] : [prepared]);
	return !signal?.aborted;
}
