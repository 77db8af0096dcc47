import { statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { resolveToolPath } from "./file-changes.ts";
import { isWithin } from "./paths.ts";

function isFile(path: string): boolean {
	try {
		return statSync(path).isFile();
	} catch {
		// Missing, or in a folder that may not be read.
		return false;
	}
}

/**
 * The first of these names or paths that exists. A name is not looked for where the agent could put a program: in a
 * relative folder on PATH, or inside `project`.
 */
export function findProgram(names: string[], project?: string): string | undefined {
	const folders = (process.env.PATH ?? "")
		.split(delimiter)
		.filter((folder) => isAbsolute(folder) && !(project && isWithin(folder, project)));
	return names
		.map((name) => name.replace(/^~(?=[/\\])/, homedir))
		.flatMap((name) => (isAbsolute(name) ? name : folders.map((folder) => join(folder, name))))
		.flatMap((path) => (process.platform === "win32" ? [`${path}.exe`, path] : path))
		.find(isFile);
}

/** Pi's `shellPath` as Pi itself reads it, with `~` and Git Bash's `/c/` expanded. */
export function shellPathOf(pi: ExtensionAPI): string | undefined {
	const { shellPath } = pi.getSettings();
	return shellPath && resolveToolPath(shellPath, process.cwd());
}
