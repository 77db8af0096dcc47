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
 * makes trees of that folder in the same store. Close it when done.
 */
export async function copyTree(
	store: Store,
	tree: string,
	folder: string,
	index = store.scratchPath(),
): Promise<Capturer> {
	const place = { workTree: folder, index };
	const [entries, { umask, unusual }] = await Promise.all([store.entries(tree), store.modes(tree)]);
	const paths = [...entries].flatMap(([path, { kind }]) => (kind === "skipped" ? [] : path));
	await store.run(["read-tree", tree], place);
	await store.run(["checkout-index", "-u", "-z", "--stdin"], {
		...place,
		input: encodeRecords(paths),
		config: { "checkout.workers": "0" },
	});
	for (const path of umask === process.umask() ? unusual.keys() : paths) {
		const mode = entries.get(path)?.mode;
		if (mode !== undefined) chmodSync(onDisk(folder, path), mode);
	}
	return new Capturer(store, folder, place.index);
}

/** Git's exit code is the number of conflicts, up to this. */
const CONFLICT_COUNTS = Array.from({ length: 127 }, (_, index) => index + 1);
const BINARY_EXIT = 255;

/** The id of the three texts merged, unless they are binary, or their changes overlap and `marks` is off. */
async function mergeText(store: Store, ids: [ours: string, base: string, theirs: string], marks: boolean) {
	const folder = mkdtempSync(store.scratchPath());
	try {
		const files = ids.map((_, side) => join(folder, String(side)));
		const texts = store.read(ids);
		for (const file of files) writeFileSync(file, (await texts.next()).value ?? "");
		const args = ["merge-file", "--stdout", "-L", "yours", "-L", "base", "-L", "theirs", ...files];
		return await store.write(await store.run(args, { accept: marks ? CONFLICT_COUNTS : [] }));
	} catch (error) {
		if (error instanceof GitError && [...CONFLICT_COUNTS, BINARY_EXIT].includes(error.exitCode ?? 0)) return undefined;
		throw error;
	} finally {
		rmSync(folder, { recursive: true, force: true });
	}
}

async function mergeFile(
	store: Store,
	ours: Entry | undefined,
	{ before: base, after: theirs }: Change,
	marks = false,
): Promise<Entry | undefined> {
	if (ours?.kind !== "file" || base?.kind !== "file" || theirs?.kind !== "file") return undefined;
	const isOneSided = ours.id === base.id || theirs.id === base.id;
	const id = isOneSided
		? (ours.id === base.id ? theirs : ours).id
		: await mergeText(store, [ours.id, base.id, theirs.id], marks);
	return id ? { kind: "file", id, mode: ours.mode === base.mode ? theirs.mode : ours.mode } : undefined;
}

/**
 * A three-way merge, path by path: the changes that bring `wanted`, made to another tree, into the tree `into`. With
 * `marks`, a text in conflict is changed too, to have conflict markers. It writes no file. `planWrites` finds the
 * remaining conflicts, such as a file where a folder should be.
 */
export async function merge(store: Store, wanted: Change[], into: string, marks = false) {
	const paths = new Set(wanted.map(({ path }) => path));
	const present = await store.entries(into, (path) => paths.has(path));
	const changes: Change[] = [];
	const conflicts: string[] = [];
	for (const change of wanted) {
		const { path } = change;
		const ours = present.get(path);
		if (sameEntry(ours, change.after)) continue;
		const isUntouched = sameEntry(ours, change.before);
		let after = isUntouched ? change.after : await mergeFile(store, ours, change);
		if (!isUntouched && !after) {
			conflicts.push(path);
			if (marks) after = await mergeFile(store, ours, change, true);
		}
		if (isUntouched || after) changes.push({ path, before: ours, after });
	}
	return { changes, conflicts };
}
