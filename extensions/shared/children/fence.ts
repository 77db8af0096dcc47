import { existsSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { changedPaths, fileChanges } from "../file-changes.ts";
import { isWithin } from "../paths.ts";

const nearestReal = (path: string): string => (existsSync(path) ? realpathSync(path) : nearestReal(dirname(path)));

/** Keeps a confined child's file tools inside its folder while Guard, which does that and more, is off. */
export const fence =
	(root: string): ExtensionFactory =>
	(pi) => {
		pi.on("tool_call", ({ toolName, input }, { cwd }) => {
			const paths = changedPaths(fileChanges(toolName, input as Record<string, unknown>, cwd));
			const outside = paths.find((path) => !isWithin(nearestReal(path), realpathSync(root)));
			return outside ? { block: true, reason: `${outside} is outside your folder, and cannot be changed.` } : undefined;
		});
	};
