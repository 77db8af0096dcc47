import { dirname, isAbsolute } from "node:path";
import { sectionChange } from "../../shared/file-changes.ts";
import { type Revision, revisionTag } from "../../shared/numbered.ts";
import { pause } from "../../shared/pacer.ts";
import { causeOf, type Step } from "../commit.ts";
import { displayDiff } from "../diff.ts";
import { encodingNote } from "../foreign-bytes.ts";
import { applySplices } from "../splice.ts";
import { MAX_FILE_BYTES, TextFile, whyNotText } from "../text-file.ts";
import { Draft, type Entry, fileWith } from "./draft.ts";
import { HunkError, spliceHunks } from "./hunks.ts";
import type { FilePatch } from "./parse.ts";

/** A deleted file's lines go into the diff up to this size. */
const MAX_DELETED_BYTES_SHOWN = 256 * 1024;

/** A section, and any later ones that do no more than update its file. */
type Group = [FilePatch, ...FilePatch[]];

/** What one group of sections comes to. */
export interface Planned {
	/** Such as "Updated a.ts". */
	title: string;
	note?: string;
	diff: string;
	revision: Revision;
	steps: Step[];
}

function existing(draft: Draft, place: string): Exclude<Entry, { kind: "folder" }> {
	const entry = draft.at(place);
	if (!entry) throw new Error("no such file");
	if (entry.kind === "folder") throw new Error("it is a folder");
	return entry;
}

async function planAdd(draft: Draft, path: string, { hunks }: FilePatch): Promise<Omit<Planned, "title">> {
	const lines = hunks.flatMap(({ rows }) => rows.map(({ text }) => text));
	const splices = [{ start: 1, removed: 0, lines }];
	const bytes = Buffer.from(lines.map((line) => `${line}\n`).join(""));
	const place = draft.placeOf(path);
	draft.add(place, fileWith(bytes));
	return {
		diff: displayDiff(await TextFile.from(Buffer.alloc(0)), splices),
		revision: { path, after: revisionTag(bytes), splices },
		steps: [{ kind: "create", path: place, bytes }],
	};
}

async function planDelete(draft: Draft, path: string): Promise<Omit<Planned, "title">> {
	const place = draft.placeOf(path);
	const entry = existing(draft, place);
	draft.remove(place);
	const bytes = entry.kind === "file" && entry.size <= MAX_DELETED_BYTES_SHOWN ? await entry.bytes() : undefined;
	const file = bytes && !whyNotText(bytes) ? await TextFile.from(bytes) : undefined;
	return {
		diff: file ? displayDiff(file, [{ start: 1, removed: file.lineCount, lines: [] }]) : "",
		revision: { path, before: file?.tag, splices: [] },
		steps: [{ kind: "remove", path: place }],
	};
}

async function planUpdate(draft: Draft, path: string, group: Group): Promise<Omit<Planned, "title">> {
	const place = draft.follow(path);
	const entry = draft.at(place);
	if (!group[0].hunks.length) {
		const tag = entry?.kind === "file" && entry.size <= MAX_FILE_BYTES ? revisionTag(await entry.bytes()) : undefined;
		return { diff: "", revision: { path, before: tag, after: tag, splices: [] }, steps: [] };
	}
	if (entry?.kind !== "file") throw new Error(entry ? "it is a folder" : "no such file");
	const file = await TextFile.from(await entry.bytes());
	const splices = await spliceHunks(
		file,
		group.map(({ hunks }) => hunks),
	);
	const after = applySplices(file, splices);
	await pause();
	Object.assign(entry, fileWith(after));
	const steps: Step[] = [];
	if (entry.write) entry.write.after = after;
	else if (!after.equals(file.bytes)) {
		entry.write = { kind: "write", path: place, before: file.bytes, after };
		steps.push(entry.write);
	}
	return {
		note: encodingNote(file, splices),
		diff: displayDiff(file, splices),
		revision: { path, before: file.tag, after: revisionTag(after), splices },
		steps,
	};
}

function planMove(draft: Draft, path: string, destination: string): Step[] {
	const [place, to] = [draft.placeOf(path), draft.placeOf(destination)];
	const entry = existing(draft, place);
	if (entry.kind === "link" && !isAbsolute(entry.target) && dirname(place) !== dirname(to)) {
		throw new Error("it is a relative symlink, which would point elsewhere from another folder");
	}
	const isRespelled = draft.isSpellingOf(to, place);
	if (isRespelled) draft.remove(to);
	draft.add(to, entry.kind === "link" ? { ...entry, moved: true } : entry);
	draft.remove(place);
	if (!isRespelled) return [{ kind: "move", path: place, to }];
	// A move refuses a name that is taken, as this one is until the file has left.
	const between = `${place}.pylon-moving`;
	return [
		{ kind: "move", path: place, to: between },
		{ kind: "move", path: between, to },
	];
}

async function planGroup(draft: Draft, group: Group, cwd: string): Promise<Planned> {
	const [section] = group;
	const change = sectionChange(section, cwd);
	const { path } = change;
	if (change.kind === "add") return { title: `Added ${section.path}`, ...(await planAdd(draft, path, section)) };
	if (change.kind === "delete") return { title: `Deleted ${section.path}`, ...(await planDelete(draft, path)) };
	const update = await planUpdate(draft, path, group);
	if (change.kind !== "move" || change.to === path) return { title: `Updated ${section.path}`, ...update };
	return {
		...update,
		title: `Moved ${section.path} to ${section.moveTo}`,
		revision: { ...update.revision, movedTo: change.to },
		steps: [...update.steps, ...planMove(draft, path, change.to)],
	};
}

function refusal({ path }: FilePatch, error: unknown): Error {
	const nearest = error instanceof HunkError && error.nearest ? ` The nearest lines:\n${error.nearest}` : "";
	return new Error(`Cannot patch ${path}: ${causeOf(error)}. Nothing was changed.${nearest}`, { cause: error });
}

/**
 * Gathers the updates of each file, so that it is gone through once. Adding, deleting and moving change what a path
 * leads to, so no group reaches across those, and each must be planned before the next is asked for.
 */
function* groupsOf(draft: Draft, sections: FilePatch[], cwd: string): Generator<Group> {
	const waiting: Group[] = [];
	const latest = new Map<Entry | undefined, Group>();
	for (const section of sections) {
		if (section.kind !== "change" || section.moveTo) {
			yield* [...waiting.splice(0), [section] satisfies Group];
			latest.clear();
			continue;
		}
		try {
			const entry = draft.at(draft.follow(sectionChange(section, cwd).path));
			const group = latest.get(entry);
			if (group?.[0].path === section.path) group.push(section);
			else {
				const started: Group = [section];
				latest.set(entry, started);
				waiting.push(started);
			}
		} catch (error) {
			throw refusal(section, error);
		}
	}
	yield* waiting;
}

/** Checks every hunk of every file, each against what the sections before it leave, and writes nothing. */
export async function planPatch(sections: FilePatch[], cwd: string, signal?: AbortSignal): Promise<Planned[]> {
	const draft = new Draft();
	const plan: Planned[] = [];
	for (const group of groupsOf(draft, sections, cwd)) {
		try {
			if (signal?.aborted) throw new Error("cancelled");
			plan.push(await planGroup(draft, group, cwd));
		} catch (error) {
			throw refusal(group[0], error);
		}
	}
	return plan;
}

/** One file's diff alone, and otherwise each below its title, which is indented so as not to count as a change. */
export const patchDiff = (plan: Planned[]): string =>
	(plan.length === 1 && plan[0]?.diff) || plan.map(({ title, diff }) => `  ${title}${diff && "\n"}${diff}`).join("\n");
