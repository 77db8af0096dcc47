// The files of a project from which Git and Pi run code.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { resolveToolPath } from "../../shared/file-changes.ts";
import { GitError, git, splitNul } from "../../shared/git.ts";
import { entryAt, type Place, realPath, smallText } from "../paths/place.ts";

export type GitConfig = Map<string, string>;

const subfolders = (folder: string) =>
	entryAt(folder) === "folder"
		? readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
				entry.isDirectory() ? join(folder, entry.name) : [],
			)
		: [];

/** A Git folder, and those of its worktrees and submodules. A submodule's name may have slashes. */
function withNested(folder: string): string[] {
	if (!entryAt(join(folder, "HEAD"))) return subfolders(folder).flatMap(withNested);
	return [folder, ...["worktrees", "modules"].flatMap((name) => withNested(join(folder, name)))];
}

export function configEntries(listing: string): [key: string, value: string][] {
	return splitNul(listing).map((entry) => {
		const [key = "", ...value] = entry.split("\n");
		return [key, value.join("\n")];
	});
}

/** Returns a reader of a project's Git configuration, which starts Git only when one of its main files has changed. */
export function configReader(): (place: Place) => Promise<GitConfig> {
	const known = new Map<string, { stamp: string; config: Promise<GitConfig> }>();
	const read = async (root: string): Promise<GitConfig> => {
		const listing = await git(root, ["config", "--list", "-z", "--show-scope"]).catch((error) => {
			// The command itself will tell the model that Git is missing, or its configuration broken.
			if (error instanceof GitError) return "";
			throw error;
		});
		// Each entry follows its scope. Those of the command line are Pylon's own.
		return new Map(
			configEntries(listing.replace(/([^\0]*)\0([^\0]*\0)/g, (_, scope, entry) => (scope === "command" ? "" : entry))),
		);
	};
	return ({ root, home, gitDirs }) => {
		const files = [
			...gitDirs.map((folder) => join(folder, "config")),
			join(home, ".gitconfig"),
			join(home, ".config/git/config"),
		];
		const stamp = files.map((file) => smallText(file)).join("\0");
		const entry = known.get(root)?.stamp === stamp ? known.get(root) : undefined;
		const config = entry?.config ?? read(root);
		known.set(root, { stamp, config });
		return config;
	};
}

/** The folder of hooks, and the further configuration, that Git's configuration names. */
export function configuredPaths({ root, gitDirs }: Place, config: GitConfig): string[] {
	const named = [...config].flatMap(([key, value]) => {
		if (key === "core.hookspath") return resolveToolPath(value, root);
		return /^include(if\..*)?\.path$/.test(key) ? resolveToolPath(value, gitDirs.at(-1) ?? root) : [];
	});
	return named.map((path) => realPath(path)).filter((path) => !path.startsWith("/dev/") && path !== root);
}

export interface CodePaths {
	/** No command has reason to change these. */
	fixed: string[];
	/** Git changes these in ordinary work: its configuration, and files in the working tree. */
	gitChanges: string[];
}

export function codePaths(place: Place, config: GitConfig): CodePaths {
	const { root, cwd, gitDirs } = place;
	const common = gitDirs.at(-1);
	const all = common ? withNested(common) : [join(root, ".git")];
	const inEach = (...files: string[]) => all.flatMap((folder) => files.map((file) => join(folder, file)));
	const pointer = entryAt(join(root, ".git")) === "file" ? [join(root, ".git")] : [];
	const real = (paths: string[]) => [...new Set(paths.map((path) => realPath(path)))];
	return {
		fixed: real([...inEach("hooks"), ...pointer]),
		gitChanges: real([
			...inEach("config", "config.worktree", "commondir"),
			...configuredPaths(place, config),
			join(root, ".pi"),
			join(cwd, ".pi"),
		]),
	};
}
