import { ignoredIn, planWrites, type WritePlan } from "../shared/tree/plan-writes.ts";
import { inverse, writeChanges } from "../shared/tree/write.ts";
import { type Checkpoint, inTime, type Placed } from "./history.ts";
import type { Draft, Recorder } from "./recorder.ts";

/** What a restore, an undo or a redo would do to the files. */
export interface Restore extends WritePlan {
	/** Completes "before ..." and "after ...". */
	label: string;
	wrote: NonNullable<Checkpoint["wrote"]>;
	/** The paths that someone other than the agent has changed since. */
	byOthers: Set<string>;
	reversal?: Pick<Draft, "undoes" | "redoes">;
}

export const EXPIRED = "That checkpoint's files are no longer stored: it was past the age or size limit.";

async function changesBetween({ tree: { store } }: Recorder, from: string, to: string) {
	if (!(await store.has(from)) || !(await store.has(to))) throw new Error(EXPIRED);
	return store.changes(from, to);
}

/**
 * Plans to take the files that are as in `from` to how they are in `to`. `only` is what an earlier restore did, and
 * `later` are paths that someone else has changed.
 */
async function plan(
	recorder: Recorder,
	label: string,
	from: string,
	to: string,
	{ only, later = [] }: { only?: Restore["wrote"]; later?: string[] } = {},
): Promise<Restore> {
	const { root, store } = recorder.tree;
	const all = await changesBetween(recorder, from, to);
	const untouched = new Set(only?.left ?? later);
	const changes = all.filter(({ path }) => !untouched.has(path));
	const deletions = only ? [] : changes.flatMap(({ path, after }) => (after ? [] : path));
	const { ready, left } = await planWrites(root, changes, await ignoredIn(store, to, deletions));
	for (const path of later) left.push({ path, reason: "changed since" });
	const written = new Set(ready.map(({ path }) => path));
	const wrote = { from, to, left: all.flatMap(({ path }) => (written.has(path) ? [] : path)) };
	return { ready, left, label, wrote, byOthers: new Set() };
}

/** What changed outside the agent's runs and Timeline's restores, from a checkpoint until now. */
async function changedByOthers(recorder: Recorder, since: Checkpoint, present: string): Promise<Set<string>> {
	const history = inTime(recorder.host.ctx.sessionManager);
	const later = history.slice(history.findIndex(({ id }) => id === since.id) + 1);
	const paths = new Set<string>();
	let previous = since.tree;
	for (const { kind, tree, place, entryId } of [...later, { kind: "aside", tree: present, place: "", entryId: "" }]) {
		const isOutside = kind === "prompt" || kind === "aside" || (kind === "asked" && place === entryId);
		if (!(await recorder.tree.store.has(tree))) continue;
		if (isOutside) for (const { path } of await recorder.tree.store.changes(previous, tree)) paths.add(path);
		previous = tree;
	}
	return paths;
}

export async function planRestore(recorder: Recorder, target: Placed, label: string): Promise<Restore> {
	const present = await recorder.present();
	const restore = await plan(recorder, label, present, target.tree);
	return { ...restore, byOthers: await changedByOthers(recorder, target, present) };
}

export async function planUndo(
	recorder: Recorder,
	{ id, tree, since = tree, later }: Placed,
	label: string,
): Promise<Restore> {
	return { ...(await plan(recorder, label, tree, since, { later })), reversal: { undoes: id } };
}

export async function planRedo(recorder: Recorder, { id, wrote }: Placed): Promise<Restore> {
	if (!wrote) throw new Error("That restore cannot be redone.");
	return { ...(await plan(recorder, "redo", wrote.to, wrote.from, { only: wrote })), reversal: { redoes: id } };
}

/** For a conversation that is to follow: the checkpoints to take along, and the way back if it cannot. */
export interface Restored {
	checkpoints: Checkpoint[];
	rollBack(): Promise<void>;
}

/** Writes the files, with a checkpoint on either side. */
export async function carryOut(recorder: Recorder, restore: Restore): Promise<Restored> {
	const { host, tree } = recorder;
	const { label, ready, wrote, reversal } = restore;
	const announce = () => host.bus.publish("files.changed", { paths: ready.map(({ path }) => path) });
	const aside = recorder.append({ kind: "aside", tree: await recorder.present(), label });
	const place = host.ctx.sessionManager.getLeafId() ?? undefined;
	await writeChanges(tree.store, tree.root, ready);
	const after = await recorder.present();
	const restored = recorder.append({ kind: "restored", tree: after, label, since: aside.tree, wrote, ...reversal });
	announce();
	return {
		checkpoints: [
			{ ...aside, place },
			{ ...restored, formerPlace: place },
		],
		async rollBack() {
			await writeChanges(tree.store, tree.root, inverse(ready).reverse());
			const draft = { tree: await recorder.present(), label: "rolling that back", since: after, redoes: restored.id };
			recorder.append({ ...draft, kind: "restored" });
			announce();
		},
	};
}
