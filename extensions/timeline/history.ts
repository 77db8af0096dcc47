// Reads Timeline's entries. Nothing here is needed to take a checkpoint.
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { z } from "zod";
import { VERIFICATION_ENTRY, Verification } from "../shared/records/verification.ts";
import { CHECKPOINT_ENTRY } from "./recorder.ts";

type Session = ExtensionContext["sessionManager"];

/** Hides every checkpoint that was taken before it, on any branch. */
export const CLEARED_ENTRY = "pylon.checkpoints-cleared";

const hash = z.hash("sha1");

export const Checkpoint = z.object({
	version: z.literal(1),
	/** Stays the same when the entry is copied to another branch. */
	id: z.string(),
	/** `prompt` and `result` enclose a prompt's work, `aside` and `restored` a restore. Others ask for `asked`. */
	kind: z.enum(["prompt", "result", "asked", "aside", "restored"]),
	tree: hash,
	at: z.number(),
	label: z.string(),
	/** For `result` and `restored`, the tree of the checkpoint that opened it. */
	since: hash.optional(),
	/** The session entry to which the conversation goes back. Default: this one. */
	place: z.string().optional(),
	/** A restore made the changes between these two trees, except at the paths in `left`. */
	wrote: z.object({ from: hash, to: hash, left: z.array(z.string()) }).optional(),
	/** For a `result` taken after a crash, the paths that changed too late to be the prompt's work. */
	later: z.array(z.string()).optional(),
	/** The id of the `result` that an undo took back. */
	undoes: z.string().optional(),
	/** The id of the `restored` that a redo took back. */
	redoes: z.string().optional(),
	/** Where the conversation was, if the restore moved it. */
	formerPlace: z.string().optional(),
});
export type Checkpoint = z.infer<typeof Checkpoint>;
export type Placed = Checkpoint & { place: string; entryId: string };

const isCustom = (entry: SessionEntry, type: string) => entry.type === "custom" && entry.customType === type;

function checkpointsIn(session: Session, entries: SessionEntry[]): Placed[] {
	const all = session.getEntries();
	const cleared = new Set(all.slice(0, all.findLastIndex((entry) => isCustom(entry, CLEARED_ENTRY)) + 1));
	return entries.flatMap((entry) => {
		if (entry.type !== "custom" || entry.customType !== CHECKPOINT_ENTRY || cleared.has(entry)) return [];
		const { data } = Checkpoint.safeParse(entry.data);
		return data ? { ...data, place: data.place ?? entry.id, entryId: entry.id } : [];
	});
}

export const onBranch = (session: Session): Placed[] => checkpointsIn(session, session.getBranch());

/** Those of every branch, in the order they were taken: the files have one history, whatever the conversation did. */
export function inTime(session: Session): Placed[] {
	const all = checkpointsIn(session, session.getEntries());
	return [...new Map(all.map((checkpoint) => [checkpoint.id, checkpoint])).values()];
}

/** The checkpoint that held the files when the conversation was at this entry. */
export function checkpointAt(session: Session, entryId: string): Placed | undefined {
	const byEntry = new Map<string, Placed>();
	for (const checkpoint of checkpointsIn(session, session.getEntries())) {
		byEntry.set(checkpoint.entryId, checkpoint);
		if (["prompt", "result"].includes(checkpoint.kind)) byEntry.set(checkpoint.place, checkpoint);
	}
	const entry = session.getBranch(entryId).findLast(({ id }) => byEntry.has(id));
	return entry && byEntry.get(entry.id);
}

export interface Row extends Placed {
	number: number;
	/** The tree that its changes are counted from. */
	from: string;
}

/** The numbered list. A checkpoint that only repeats the one before it has no row. */
export function rowsOf(checkpoints: Placed[]): Row[] {
	const rows: Row[] = [];
	for (const checkpoint of checkpoints) {
		const previous = rows.at(-1)?.tree;
		if (checkpoint.tree === previous && !checkpoint.since) continue;
		rows.push({ ...checkpoint, number: rows.length + 1, from: checkpoint.since ?? previous ?? checkpoint.tree });
	}
	return rows;
}

/** The prompts that undo can take back and the restores that redo can, each with the newest first. */
export function reversible(checkpoints: Placed[]): { results: Placed[]; restores: Placed[] } {
	const results = checkpoints.filter(({ kind }) => kind === "result");
	const restores = new Map<string, Placed>();
	for (const checkpoint of checkpoints.filter(({ kind }) => kind === "restored")) {
		if (checkpoint.redoes) restores.delete(checkpoint.redoes);
		else restores.set(checkpoint.id, checkpoint);
	}
	const undone = new Set([...restores.values()].map(({ undoes }) => undoes));
	return { results: results.filter(({ id }) => !undone.has(id)).reverse(), restores: [...restores.values()].reverse() };
}

export const verifiedTrees = (session: Session): Set<string | undefined> => {
	const outcomes = session.getEntries().flatMap((entry) => {
		const record = entry.type === "custom" && entry.customType === VERIFICATION_ENTRY;
		const { data } = record ? Verification.safeParse(entry.data) : {};
		return data && ["passed", "failed"].includes(data.state) ? [[data.tree, data.state] as const] : [];
	});
	return new Set([...new Map(outcomes)].flatMap(([tree, state]) => (state === "passed" ? tree : [])));
};
