import { mkdirSync, mkdtempSync, readdirSync, rmSync, type Stats, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { pacer } from "../pacer.ts";
import { databaseOf, isInUse } from "./databases.ts";
import { entryOnDisk, isShutOff, openDisk } from "./disk.ts";
import { sameEntry } from "./modes.ts";
import { decodeRecords, encodeRecords, onDisk, parentsOf } from "./names.ts";
import type { Store } from "./store.ts";
import type { Change } from "./types.ts";

export interface Left {
	path: string;
	reason:
		| "not in a checkpoint"
		| "changed since"
		| "ignored at the time"
		| "something is in the way"
		| "database in use";
}

export interface WritePlan {
	/** For `writeChanges`. The bytes that each one replaces are in the store. */
	ready: Change[];
	/** What must stay as it is. Paths that are already as wanted are in neither list. */
	left: Left[];
}

/** The names in a folder of the tree, as paths. */
export const pathsIn = (root: string, path: string): string[] =>
	readdirSync(onDisk(root, path), "buffer").map(
		(name) => `${path}/${decodeRecords(Buffer.concat([name, Buffer.of(0)]))}`,
	);

/** Of these paths, those that a tree's `.gitignore` files ignore. The tree cannot tell whether they existed. */
export async function ignoredIn(store: Store, tree: string, paths: string[]): Promise<Set<string>> {
	if (paths.length === 0) return new Set();
	const named = await store.entries(tree, (path) => posix.basename(path) === ".gitignore");
	const rules = [...named].filter(([, { kind }]) => kind === "file");
	const workTree = mkdtempSync(store.scratchPath());
	try {
		const texts = store.read(rules.map(([, { id }]) => id));
		for (const [path] of rules) {
			mkdirSync(onDisk(workTree, posix.dirname(path)), { recursive: true });
			writeFileSync(onDisk(workTree, path), (await texts.next()).value ?? "");
		}
		// Without "./", Git takes a name that starts with a colon for a pattern.
		const input = encodeRecords(paths.map((path) => `./${path}`));
		const output = await store.run(["check-ignore", "--no-index", "-z", "--stdin"], { workTree, input, accept: [1] });
		return new Set(decodeRecords(output).map((path) => path.slice(2)));
	} finally {
		rmSync(workTree, { recursive: true, force: true });
	}
}

/**
 * Sorts changes into those that can be made without losing anything, and those that cannot. A file is replaced or
 * deleted only while it is exactly the change's `before`. Those in `unseen` are never deleted.
 */
export async function planWrites(root: string, changes: Change[], unseen = new Set<string>()): Promise<WritePlan> {
	const plan: WritePlan = { ready: [], left: [] };
	const [look, pace] = [openDisk(root), pacer()];
	// In one spelling and with the inode, since on macOS and Windows a file answers to several names.
	const deleted = new Set<string>();
	const keyOf = (path: string, stats: Stats) => `${path.normalize().toLowerCase()}\0${stats.ino}`;
	const goesAway = (path: string, stats = look(path)): boolean =>
		!stats ||
		(stats.isDirectory() ? pathsIn(root, path).every((inner) => goesAway(inner)) : deleted.has(keyOf(path, stats)));
	const isBlocked = (path: string) =>
		isShutOff(root, path) || parentsOf(path).some((parent) => !look(parent)?.isDirectory() && !goesAway(parent));

	const staysBehind = (database: string | undefined) =>
		database !== undefined && plan.left.some(({ path }) => path === database);

	// Deletions come first: they make room. A database's log comes last, and only with its database.
	const rank = ({ path, after }: Change) => (!after ? 0 : databaseOf(path) ? 2 : 1);
	for (const change of changes.toSorted((one, other) => rank(one) - rank(other))) {
		await pace();
		const { path, before, after } = change;
		const leave = (reason: Left["reason"]) => plan.left.push({ path, reason });
		if (before?.kind === "skipped" || after?.kind === "skipped") {
			leave("not in a checkpoint");
			continue;
		}
		const stats = look(path);
		const isFree = after && !before && goesAway(path, stats);
		const present = isFree ? undefined : entryOnDisk(root, path, stats);
		if (sameEntry(present, after)) continue;
		if (!sameEntry(present, before)) leave(before ? "changed since" : "something is in the way");
		else if (isInUse(path, look)) leave("database in use");
		else if (staysBehind(databaseOf(path))) leave("changed since");
		else if (!after && unseen.has(path)) leave("ignored at the time");
		else if (isBlocked(path)) leave("something is in the way");
		else {
			plan.ready.push(change);
			if (!after && stats) deleted.add(keyOf(path, stats));
		}
	}
	return plan;
}
