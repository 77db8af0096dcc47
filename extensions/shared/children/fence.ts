import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { changedPaths, fileChanges } from "../file-changes.ts";
import { canonical, isWithin } from "../paths.ts";

/** Keeps a confined child's file tools inside its folder while Guard, which does that and more, is off. */
export const fence =
	(root: string): ExtensionFactory =>
	(pi) => {
		pi.on("tool_call", ({ toolName, input }, { cwd }) => {
			const paths = changedPaths(fileChanges(toolName, input as Record<string, unknown>, cwd));
			const outside = paths.find((path) => !isWithin(canonical(path), canonical(root)));
			return outside ? { block: true, reason: `${outside} is outside your folder, and cannot be changed.` } : undefined;
		});
	};
