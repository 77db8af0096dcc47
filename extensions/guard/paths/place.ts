import { lstatSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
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

/** Devices and processes. Links there lead to the streams of whichever process looks, and Git Bash only mimics them. */
const VIRTUAL = /^\/(dev|proc)\//;

/** On Windows, the shell has names of its own for the drives and the temp directory. */
function fromShell(path: string): string {
	if (sep === "/") return path;
	return path.replace(/^\/tmp(?=\/|$)/, () => tmpdir()).replace(/^\/(?:mnt\/|cygdrive\/)?([a-z])(\/|$)/i, "$1:/");
}

/** A path with forward slashes, as shells and patterns want it on every system. */
export const slashed = (path: string): string => path.replaceAll(sep, "/");

/** Where a path in a command points, with no link followed. */
export const absolutePath = (typed: string, from: string): string => resolve(from, fromShell(typed));

/** macOS and Windows also find a file by another letter case, Unicode form or short name. This is its own. */
function ownName(path: string): string {
	if (process.platform === "linux") return path;
	try {
		return realpathSync.native(path);
	} catch {
		// Some network and memory drives cannot say.
		return path;
	}
}

/** Where the system would take `path` from the real folder `from`. Unlike `realpath`, it need not exist. */
export function realPath(typed: string, from: string = sep, { followLast = true } = {}): string {
	if (VIRTUAL.test(typed) && sep !== "/") return typed;
	const path = fromShell(typed);
	if (from.length + path.length > MAX_PATH) return resolve(from, path);
	const segmentsOf = (text: string) => text.slice(parse(text).root.length).split(sep === "/" ? "/" : /[\\/]/);
	let current = isAbsolute(path) ? resolve(from, parse(path).root) : from;
	const pending = segmentsOf(path).reverse();
	let links = 0;
	for (let segment = pending.pop(); segment !== undefined; segment = pending.pop()) {
		const next = join(current, segment);
		const follows = (followLast || pending.length > 0) && links < MAX_LINKS && !VIRTUAL.test(next);
		const entry = entryAt(next);
		// Below what does not exist there are no links.
		if (!entry && !pending.includes("..")) return resolve(join(ownName(current), segment, ...pending.reverse()));
		if (entry === "link" && !follows && pending.length === 0) return join(ownName(current), segment);
		if (entry === "link" && follows) {
			const target = readlinkSync(next);
			if (isAbsolute(target)) current = resolve(current, parse(target).root);
			pending.push(...segmentsOf(target).reverse());
			links++;
		} else current = next;
	}
	return VIRTUAL.test(current) ? current : ownName(current);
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
