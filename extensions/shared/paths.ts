import { existsSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";

/** A path in the folder where Pylon keeps everything it stores. */
export const storePath = (...parts: string[]): string => join(getAgentDir(), "pylon", ...parts);

/** The nearest folder at or above `cwd` that has a `.git`, or else `cwd`. */
export function projectRoot(cwd: string): string {
	for (let folder = cwd; ; folder = dirname(folder)) {
		if (existsSync(join(folder, ".git"))) return folder;
		if (folder === dirname(folder)) return cwd;
	}
}

/** macOS and Windows ignore letter case, and macOS also how an accent is encoded. */
function comparable(path: string): string {
	if (process.platform === "linux") return path;
	return (process.platform === "darwin" ? path.normalize() : path).toLowerCase();
}

/** Whether `path` is `folder` or lies below it. Both must be normalised, and links are not followed. */
export function isWithin(path: string, folder: string): boolean {
	const [inner, outer] = [comparable(path), comparable(folder)];
	return inner === outer || inner.startsWith(outer.endsWith(sep) ? outer : outer + sep);
}
