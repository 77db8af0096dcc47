import { accessSync, constants, lstatSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { isSecretFile } from "../secret-files.ts";
import { codeOf } from "../text.ts";
import { blobId } from "./blob-id.ts";
import { onDisk, parentsOf } from "./names.ts";
import type { Entry, Skipped } from "./types.ts";

const LARGEST_FILE = 25 * 1024 * 1024;

/** Looks at paths under one root, never through a link: a path behind one is not there. Folders are looked at once. */
export function openDisk(root: string): (path: string) => Stats | undefined {
	const folders = new Map<string, boolean>();
	function lstat(path: string) {
		try {
			return lstatSync(onDisk(root, path), { throwIfNoEntry: false });
		} catch (error) {
			if (codeOf(error) === "EACCES" || codeOf(error) === "ENAMETOOLONG") return undefined;
			throw error;
		}
	}
	function isFolder(path: string) {
		if (!folders.has(path)) folders.set(path, lstat(path)?.isDirectory() ?? false);
		return folders.get(path);
	}
	return (path) => (parentsOf(path).every(isFolder) ? lstat(path) : undefined);
}

/** Whether a folder above a path may not be entered, so that nobody can tell what is there. */
export function isShutOff(root: string, path: string): boolean {
	try {
		lstatSync(onDisk(root, path), { throwIfNoEntry: false });
		return false;
	} catch (error) {
		return codeOf(error) === "EACCES";
	}
}

/** What is at a path now, as a tree would hold it. Whatever a tree cannot hold, such as a folder, is `skipped`. */
export function entryOnDisk(root: string, path: string, stats: Stats | undefined): Entry | undefined {
	if (!stats) return undefined;
	if (stats.isSymbolicLink()) return { kind: "link", id: blobId(readlinkSync(onDisk(root, path), "buffer")) };
	if (!stats.isFile() || reasonToSkip(root, path, stats, true)) return { kind: "skipped", id: "" };
	return { kind: "file", id: blobId(readFileSync(onDisk(root, path))), mode: stats.mode & 0o777 };
}

export function reasonToSkip(
	root: string,
	path: string,
	stats: Stats,
	tracked: boolean,
): Skipped["reason"] | undefined {
	if (stats.isSymbolicLink()) return undefined;
	if (!tracked && isSecretFile(path)) return "secret";
	if (stats.size > LARGEST_FILE) return "very large";
	try {
		accessSync(onDisk(root, path), constants.R_OK);
		return undefined;
	} catch {
		return "unreadable";
	}
}
