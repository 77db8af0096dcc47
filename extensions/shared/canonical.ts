import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";

/** A path as the disk spells it: with no links, and in its own letter case. Its end need not exist. */
export function canonical(path: string): string {
	if (existsSync(path)) return realpathSync.native(path);
	return dirname(path) === path ? path : join(canonical(dirname(path)), basename(path));
}

/** The way from `root` to `path` as Git writes it, with "/" on every system. */
export const gitPath = (root: string, path: string): string => relative(root, path).replaceAll(sep, "/");
