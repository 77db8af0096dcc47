import { randomUUID } from "node:crypto";
import { chmodSync, mkdirSync, renameSync, rmdirSync, rmSync, symlinkSync, unlinkSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { pacer } from "../pacer.ts";
import { isWithin } from "../paths.ts";
import { codeOf, messageOf } from "../text.ts";
import { entryOnDisk, openDisk } from "./disk.ts";
import { sameEntry } from "./modes.ts";
import { onDisk, parentsOf } from "./names.ts";
import { pathsIn } from "./plan-writes.ts";
import type { Store } from "./store.ts";
import type { Change, Entry } from "./types.ts";

export const inverse = (changes: Change[]): Change[] =>
	changes.map(({ path, before, after }) => ({ path, before: after, after: before }));

/** Removes the folders above a path that are now empty, as Git does, but not the one that Pi runs in. */
function pruneAbove(root: string, path: string): void {
	for (const parent of parentsOf(path).reverse()) {
		if (isWithin(process.cwd(), join(root, parent))) return;
		try {
			rmdirSync(onDisk(root, parent));
		} catch (error) {
			// A folder that has something in it, or may not be removed, simply stays.
			if (codeOf(error) !== "ENOENT") return;
		}
	}
}

/** It throws if there is a file anywhere inside. */
function removeEmptyFolders(root: string, path: string): void {
	if (openDisk(root)(path)?.isDirectory()) for (const inner of pathsIn(root, path)) removeEmptyFolders(root, inner);
	rmdirSync(onDisk(root, path));
}

function replace(root: string, path: string, { kind, mode = 0o600 }: Entry, bytes: Buffer): void {
	const look = openDisk(root);
	const blocker = parentsOf(path).find((parent) => look(parent)?.isDirectory() === false);
	if (blocker) throw new Error(`${blocker} is no longer a folder`);
	mkdirSync(onDisk(root, posix.dirname(path)), { recursive: true });
	const draft = onDisk(root, `${posix.dirname(path)}/.pylon-${randomUUID()}`);
	try {
		if (kind === "link") symlinkSync(bytes, draft);
		else {
			writeFileSync(draft, bytes, { flag: "wx", mode });
			chmodSync(draft, mode);
		}
		renameSync(draft, onDisk(root, path));
	} catch (error) {
		rmSync(draft, { force: true });
		pruneAbove(root, path);
		throw error;
	}
}

/** Makes one change, whole or not at all. */
function writeOne(root: string, { path, before, after }: Change, bytes: Buffer | undefined): void {
	if (!before && openDisk(root)(path)?.isDirectory()) removeEmptyFolders(root, path);
	if (!sameEntry(entryOnDisk(root, path, openDisk(root)(path)), before)) throw new Error("it has just been changed");
	if (after && bytes) replace(root, path, after, bytes);
	else {
		unlinkSync(onDisk(root, path));
		pruneAbove(root, path);
	}
}

/** Yields each change in turn, with the reason if it could not be made. */
async function* writeEach(store: Store, root: string, changes: Change[]) {
	const contents = store.read(changes.flatMap(({ after }) => after?.id ?? []));
	const pace = pacer();
	for (const change of changes) {
		await pace();
		const bytes = change.after && (await contents.next()).value;
		try {
			writeOne(root, change, bytes);
			yield { change };
		} catch (error) {
			yield { change, problem: `${change.path}: ${messageOf(error)}` };
		}
	}
}

/** Makes the `ready` changes of `planWrites`. If one cannot be made, it takes back the others and throws. */
export async function writeChanges(store: Store, root: string, changes: Change[]): Promise<void> {
	const ids = changes.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat());
	const stored = await store.sizes(ids);
	if (ids.some((id) => !stored.has(id))) throw new Error("The files are no longer stored. Nothing was changed.");
	const done: Change[] = [];
	try {
		for await (const { change, problem } of writeEach(store, root, changes)) {
			if (problem) throw new Error(problem);
			done.push(change);
		}
	} catch (error) {
		const problems: string[] = [];
		for await (const { problem } of writeEach(store, root, inverse(done).reverse()))
			if (problem) problems.push(problem);
		const state = problems.length > 0 ? `These could not be put back: ${problems.join("; ")}` : "Nothing was changed.";
		throw new Error(`Could not write ${messageOf(error)}. ${state}`);
	}
}
