import { lstatSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join, parse, relative, resolve, sep } from "node:path";
import { isWithin } from "../../shared/paths.ts";

/** Where an act is judged. Every path in it is real: it has no symlinks. */
export interface Place {
	root: string;
	/** See `gitFolders`. */
	gitDirs: string[];
	cwd: string;
	home: string;
	agentDir: string;
	temps: string[];
	/** Folders that the user added to the project's. */
	writable: string[];
	/** Folders that this asker may never change. */
	readOnly: string[];
	env: NodeJS.ProcessEnv;
}

/** The system refuses more than these, too. */
const MAX_LINKS = 40;
const MAX_PATH = 8192;

/** What is at a path, without following a link. What cannot be reached counts as absent. */
export function entryAt(path: string): "file" | "folder" | "link" | undefined {
	try {
		const stats = lstatSync(path, { throwIfNoEntry: false });
		return stats && (stats.isSymbolicLink() ? "link" : stats.isDirectory() ? "folder" : "file");
	} catch {
		return undefined;
	}
}

/** The text of a regular file of at most `maxBytes`. There is none for anything else, or if it cannot be read. */
export function smallText(path: string, maxBytes = 1 << 20): string | undefined {
	try {
		const stats = statSync(path, { throwIfNoEntry: false });
		return stats?.isFile() && stats.size <= maxBytes ? readFileSync(path, "utf8") : undefined;
	} catch {
		return undefined;
	}
}

const fromGitBash = (path: string) => path.replace(/^\/tmp(?=\/|$)/, tmpdir()).replace(/^\/([a-z])(\/|$)/i, "$1:/");

/** Where the system would take `path` from the real folder `from`. Unlike `realpath`, it need not exist. */
export function realPath(typed: string, from: string = sep, { followLast = true } = {}): string {
	const path = sep === "/" ? typed : fromGitBash(typed);
	if (from.length + path.length > MAX_PATH) return resolve(from, path);
	const segmentsOf = (text: string) => text.slice(parse(text).root.length).split(sep === "/" ? "/" : /[\\/]/);
	let current = isAbsolute(path) ? resolve(from, parse(path).root) : from;
	const pending = segmentsOf(path).reverse();
	let links = 0;
	for (let segment = pending.pop(); segment !== undefined; segment = pending.pop()) {
		const next = join(current, segment);
		// Links in these two lead to the streams of whichever process looks.
		const follows = (followLast || pending.length > 0) && links < MAX_LINKS && !/^\/(dev|proc)\//.test(next);
		const entry = follows ? entryAt(next) : "file";
		// Below what does not exist there are no links.
		if (!entry && !pending.includes("..")) return resolve(join(next, ...pending.reverse()));
		if (entry === "link") {
			const target = readlinkSync(next);
			if (isAbsolute(target)) current = resolve(current, parse(target).root);
			pending.push(...segmentsOf(target).reverse());
			links++;
		} else current = next;
	}
	return current;
}

/** The folders in which Git keeps a working tree's state: its own, then the one it shares with other worktrees. */
export function gitFolders(root: string): string[] {
	const dotGit = join(root, ".git");
	const pointer = /^gitdir: (.+)/.exec(smallText(dotGit) ?? "")?.[1];
	const own = realPath(pointer ?? dotGit, root);
	if (!entryAt(join(own, "HEAD"))) return [];
	const common = smallText(join(own, "commondir"))?.trim();
	return common ? [own, realPath(common, own)] : [own];
}

/** Inside the temp directory, and not in the part of it that holds the project or the home folder. */
export function isDisposable(path: string, { temps, root, home, agentDir }: Place): boolean {
	const temp = temps.findLast((folder) => isWithin(path, folder));
	if (!temp || [root, home].includes(temp)) return false;
	const entry = join(temp, relative(temp, path).split(sep)[0] ?? "");
	// A wildcard, or a name that is not known yet, could be any that starts the same.
	const [start = entry] = entry.split(/[\ue000\ue001]/);
	return ![root, home, agentDir].some((kept) => (start === entry ? isWithin(kept, entry) : kept.startsWith(start)));
}

/** A path as short as it can be said. */
export function shortPath(path: string, { root, home }: Place): string {
	if (isWithin(path, root) && path !== root) return relative(root, path);
	return isWithin(path, home) ? join("~", relative(home, path)) : path;
}

export function findUp(name: string, from: string): string | undefined {
	if (entryAt(join(from, name))) return join(from, name);
	return dirname(from) === from ? undefined : findUp(name, dirname(from));
}
