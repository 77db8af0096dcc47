import { createHash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { canonical, projectRoot } from "./paths.ts";

/** The repository's main folder, found as Git finds it but without starting a process. */
function mainFolder(root: string): string {
	const dotGit = join(root, ".git");
	if (!statSync(dotGit, { throwIfNoEntry: false })?.isFile()) return root;
	const gitDir = resolve(root, readFileSync(dotGit, "utf8").replace("gitdir:", "").trim());
	const pointer = join(gitDir, "commondir");
	if (!existsSync(pointer)) return root;
	const common = resolve(gitDir, readFileSync(pointer, "utf8").trim());
	return basename(common) === ".git" ? dirname(common) : common;
}

/** A folder name for what Pylon stores about a project. All the worktrees of a repository have the same one. */
export function repositoryKey(cwd: string): string {
	const folder = canonical(mainFolder(projectRoot(canonical(cwd))));
	return `${basename(folder).slice(0, 40)}-${createHash("sha256").update(folder).digest("hex").slice(0, 12)}`;
}
