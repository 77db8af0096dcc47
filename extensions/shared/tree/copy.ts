// Work in a second folder: a copy of a tree, and the merge of what was done there.
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GitError } from "../git.ts";
import { Capturer } from "./capture.ts";
import { sameEntry } from "./modes.ts";
import { encodeRecords, onDisk } from "./names.ts";
import type { Store } from "./store.ts";
import type { Change, Entry } from "./types.ts";

/**
 * Writes a tree's files, but not its skipped ones, into a folder that has none of them. The capturer that it returns
 * makes trees of that folder in the same store. Its first is the base for `merge`. Close it when done.
 */
export async function copyTree(store: Store, tree: string, folder: string): Promise<Capturer> {
	const place = { workTree: folder, index: store.scratchPath() };
	const [entries, { umask, unusual }] = await Promise.all([store.entries(tree), store.modes(tree)]);
	const paths = [...entries].flatMap(([path, { kind }]) => (kind === "skipped" ? [] : path));
	await store.run(["read-tree", tree], place);
	await store.run(["checkout-index", "-u", "-z", "--stdin"], { ...place, input: encodeRecords(paths) });
	for (const path of umask === process.umask() ? unusual.keys() : paths) {
		const mode = entries.get(path)?.mode;
		if (mode !== undefined) chmodSync(onDisk(folder, path), mode);
	}
	return new Capturer(store, folder, place.index);
}

/** The id of the three texts merged, unless their changes overlap or they are binary. */
async function mergeText(store: Store, ids: [ours: string, base: string, theirs: string]): Promise<string | undefined> {
	const folder = mkdtempSync(store.scratchPath());
	try {
		const files = ids.map((_, side) => join(folder, String(side)));
		const texts = store.read(ids);
		for (const file of files) writeFileSync(file, (await texts.next()).value ?? "");
		return await store.write(await store.run(["merge-file", "--stdout", ...files]));
	} catch (error) {
		// Its exit code is the number of conflicts, or 255 for a binary file.
		if (error instanceof GitError && error.exitCode && error.exitCode !== 128) return undefined;
		throw error;
	} finally {
		rmSync(folder, { recursive: true, force: true });
	}
}

async function mergeFile(store: Store, ours?: Entry, base?: Entry, theirs?: Entry): Promise<Entry | undefined> {
	if (ours?.kind !== "file" || base?.kind !== "file" || theirs?.kind !== "file") return undefined;
	const isOneSided = ours.id === base.id || theirs.id === base.id;
	const id = isOneSided
		? (ours.id === base.id ? theirs : ours).id
		: await mergeText(store, [ours.id, base.id, theirs.id]);
	return id ? { kind: "file", id, mode: ours.mode === base.mode ? theirs.mode : ours.mode } : undefined;
}

/**
 * A three-way merge, path by path: the changes that bring into `ours` what `theirs` did since `base`. It writes no
 * file. `planWrites` finds the remaining conflicts, such as a file where a folder should be.
 */
export async function merge(store: Store, trees: { base: string; ours: string; theirs: string }) {
	const [wanted, present] = await Promise.all([store.changes(trees.base, trees.theirs), store.entries(trees.ours)]);
	const changes: Change[] = [];
	const conflicts: string[] = [];
	for (const { path, before: base, after: theirs } of wanted) {
		const ours = present.get(path);
		if (sameEntry(ours, theirs)) continue;
		const isUntouched = sameEntry(ours, base);
		const after = isUntouched ? theirs : await mergeFile(store, ours, base, theirs);
		if (isUntouched || after) changes.push({ path, before: ours, after });
		else conflicts.push(path);
	}
	return { changes, conflicts };
}
