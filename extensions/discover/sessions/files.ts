// Pi's own listing parses every session in full. These read a header, and then only the lines that are wanted.
import { createReadStream, existsSync } from "node:fs";
import { glob, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { type FileEntry, getAgentDir, parseSessionEntries } from "@earendil-works/pi-coding-agent";
import type { Host } from "../../shared/capability.ts";
import { isWithin, projectRoot } from "../../shared/paths.ts";
import { repositoryKey } from "../../shared/repository-key.ts";

export interface PastSession {
	path: string;
	id: string;
	cwd: string;
}

/** The entries of a session file whose raw line passes `isWanted`. Damaged lines are passed over. */
export async function* entriesOf(
	path: string,
	isWanted: (line: string) => boolean,
	signal?: AbortSignal,
): AsyncGenerator<FileEntry> {
	const input = createReadStream(path);
	try {
		for await (const line of createInterface({ input, crlfDelay: Infinity })) {
			signal?.throwIfAborted();
			if (isWanted(line)) yield* parseSessionEntries(line);
		}
	} finally {
		input.destroy();
	}
}

/** Subfolders and worktrees count, but not a repository of its own inside this one, nor all that is under a plain folder. */
function inProject(here: string): (cwd: string) => boolean {
	const [root, key] = [projectRoot(here), repositoryKey(here)];
	return (cwd) =>
		existsSync(cwd) ? repositoryKey(cwd) === key : existsSync(join(root, ".git")) && isWithin(cwd, root);
}

/** Every session but this one, newest first. */
export async function* pastSessions({ ctx }: Host, allProjects: boolean): AsyncGenerator<PastSession> {
	const files = new Map<string, number>();
	const own = ctx.sessionManager.getSessionDir();
	const places = [{ cwd: join(getAgentDir(), "sessions"), pattern: "*/*.jsonl" }];
	if (own) places.push({ cwd: own, pattern: "*.jsonl" });
	for (const { cwd, pattern } of places) {
		for await (const name of glob(pattern, { cwd })) {
			const path = resolve(cwd, name);
			files.set(path, (await stat(path)).mtimeMs);
		}
	}
	files.delete(ctx.sessionManager.getSessionFile() ?? "");
	const isHere = inProject(ctx.cwd);
	for (const [path] of [...files].sort(([, one], [, other]) => other - one)) {
		for await (const header of entriesOf(path, () => true)) {
			if (header.type === "session" && (allProjects || isHere(header.cwd ?? "")))
				yield { path, id: header.id, cwd: header.cwd };
			break;
		}
	}
}
