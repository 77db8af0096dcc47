import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";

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

/** A path as the disk spells it: with no links, and in its own letter case. Its end need not exist. */
export function canonical(path: string): string {
	if (existsSync(path)) return realpathSync.native(path);
	return dirname(path) === path ? path : join(canonical(dirname(path)), basename(path));
}

/** The way from `root` to `path` as Git writes it, with "/" on every system. */
export const gitPath = (root: string, path: string): string => relative(root, path).replaceAll(sep, "/");
