import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { GitError, gitBytes } from "../git.ts";
import { pacer } from "../pacer.ts";
import { canonical, gitPath } from "../paths.ts";
import { decodeRecords } from "./names.ts";
import type { Store } from "./store.ts";

const MOST_FILES = 200_000;
/** Git lists nothing until it has walked the whole folder, and a plain folder can be anything. */
const PLAIN_FOLDER_MS = 3000;

const LIST = ["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"];

export class Enormous extends Error {}

export const checkCount = (files: number): void => {
	if (files > MOST_FILES) throw new Enormous(`it has more than ${MOST_FILES.toLocaleString("en")} files`);
};

/** What the paths in Pi's own folder start with. It may lie inside the project, and the store must not hold itself. */
export const agentFolderIn = (root: string): string => `${gitPath(root, canonical(getAgentDir()))}/`;

async function listPlainFolder(store: Store, folder: string): Promise<Buffer> {
	const signal = AbortSignal.timeout(PLAIN_FOLDER_MS);
	try {
		return await store.run(LIST, { workTree: folder, index: join(store.folder, "no-index"), signal });
	} catch (error) {
		throw signal.aborted ? new Enormous("it has too many files to list") : error;
	}
}

async function listRepository(folder: string): Promise<Buffer | undefined> {
	if (!existsSync(join(folder, ".git"))) return undefined;
	try {
		return await gitBytes(folder, LIST, { here: true });
	} catch (error) {
		// What Git cannot open, such as a worktree whose repository has moved, is a plain folder.
		if (error instanceof GitError && error.exitCode === 128) return undefined;
		throw error;
	}
}

/**
 * The paths that are tracked or not ignored, each with whether it is tracked. A tracked path may be gone from the
 * disk, and a submodule or nested repository is one path.
 */
export async function listFolder(store: Store, folder: string): Promise<Map<string, boolean>> {
	const records = decodeRecords((await listRepository(folder)) ?? (await listPlainFolder(store, folder)));
	checkCount(records.length);
	const paths = new Map<string, boolean>();
	const pace = pacer();
	for (const record of records) {
		if (paths.size % 1000 === 0) await pace();
		paths.set(record.slice(2, record.endsWith("/") ? -1 : undefined), record[0] !== "?");
	}
	return paths;
}

/** Whether a listed folder needs a listing of its own: a repository, or a submodule that has lost its `.git`. */
export const isListedApart = (folder: string, path: string, listed: Map<string, boolean>): boolean =>
	existsSync(join(folder, ".git")) ||
	(existsSync(folder) &&
		readdirSync(folder).length > 0 &&
		![...listed.keys()].some((other) => other.startsWith(`${path}/`)));
