import { dirname, isAbsolute } from "node:path";
import { sectionChange } from "../../shared/file-changes.ts";
import { type Revision, revisionTag } from "../../shared/numbered.ts";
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

/** What one section of a patch comes to. */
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

async function planUpdate(draft: Draft, path: string, { hunks }: FilePatch): Promise<Omit<Planned, "title">> {
	const place = draft.follow(path);
	const entry = draft.at(place);
	if (!hunks.length) {
		const tag = entry?.kind === "file" && entry.size <= MAX_FILE_BYTES ? revisionTag(await entry.bytes()) : undefined;
		return { diff: "", revision: { path, before: tag, after: tag, splices: [] }, steps: [] };
	}
	if (entry?.kind !== "file") throw new Error(entry ? "it is a folder" : "no such file");
	const file = await TextFile.from(await entry.bytes());
	const splices = await spliceHunks(file, hunks);
	const after = applySplices(file, splices);
	Object.assign(entry, fileWith(after));
	const steps: Step[] = [];
	if (entry.write) entry.write.after = after;
	else if (splices.length) {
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

function planMove(draft: Draft, path: string, destination: string): Step {
	const [place, to] = [draft.placeOf(path), draft.placeOf(destination)];
	const entry = existing(draft, place);
	if (entry.kind === "link" && !isAbsolute(entry.target) && dirname(place) !== dirname(to)) {
		throw new Error("it is a relative symlink, which would point elsewhere from another folder");
	}
	draft.add(to, entry.kind === "link" ? { ...entry, moved: true } : entry);
	draft.remove(place);
	return { kind: "move", path: place, to };
}

async function planSection(draft: Draft, section: FilePatch, cwd: string): Promise<Planned> {
	const change = sectionChange(section, cwd);
	const { path } = change;
	if (change.kind === "add") return { title: `Added ${section.path}`, ...(await planAdd(draft, path, section)) };
	if (change.kind === "delete") return { title: `Deleted ${section.path}`, ...(await planDelete(draft, path)) };
	const update = await planUpdate(draft, path, section);
	if (change.kind !== "move" || change.to === path) return { title: `Updated ${section.path}`, ...update };
	return {
		...update,
		title: `Moved ${section.path} to ${section.moveTo}`,
		revision: { ...update.revision, movedTo: change.to },
		steps: [...update.steps, planMove(draft, path, change.to)],
	};
}

/** Checks every hunk of every file, each against what the sections before it leave, and writes nothing. */
export async function planPatch(sections: FilePatch[], cwd: string, signal?: AbortSignal): Promise<Planned[]> {
	const draft = new Draft();
	const plan: Planned[] = [];
	for (const section of sections) {
		try {
			if (signal?.aborted) throw new Error("cancelled");
			plan.push(await planSection(draft, section, cwd));
		} catch (error) {
			const nearest = error instanceof HunkError && error.nearest ? ` The nearest lines:\n${error.nearest}` : "";
			throw new Error(`Cannot patch ${section.path}: ${causeOf(error)}. Nothing was changed.${nearest}`, {
				cause: error,
			});
		}
	}
	return plan;
}

/** One file's diff alone, and otherwise each below its title, which is indented so as not to count as a change. */
export const patchDiff = (plan: Planned[]): string =>
	(plan.length === 1 && plan[0]?.diff) || plan.map(({ title, diff }) => `  ${title}${diff && "\n"}${diff}`).join("\n");
