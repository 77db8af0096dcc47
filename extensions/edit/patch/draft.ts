import { lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { once } from "../../shared/capability.ts";
import type { Step } from "../commit.ts";
import { readTarget } from "../text-file.ts";

const MAX_LINK_HOPS = 40;

/** One for all the names of a file, hard links included. */
interface FileEntry {
	kind: "file";
	size: number;
	bytes(): Promise<Buffer>;
	/** The one write that serves every section for this file. */
	write?: Step & { kind: "write" };
}

export type Entry = FileEntry | { kind: "link"; target: string; moved?: true } | { kind: "folder"; planned?: true };

export const fileWith = (bytes: Buffer): FileEntry => ({ kind: "file", size: bytes.length, bytes: async () => bytes });

/** The file system as it will be after the part of a patch that has been planned so far. Nothing is written. */
export class Draft {
	readonly #entries = new Map<string, Entry | undefined>();
	readonly #files = new Map<string, FileEntry>();

	/** `path` with the links among its folders followed, but not its last name. */
	placeOf(path: string, hops = 0): string {
		return dirname(path) === path ? path : join(this.follow(dirname(path), hops), basename(path));
	}

	follow(path: string, hops = 0): string {
		const place = this.placeOf(path, hops);
		const entry = this.at(place);
		if (entry?.kind !== "link") return place;
		// Whoever approved the patch's paths could not see where this one would lead.
		if (entry.moved) throw new Error("it leads through a symlink that this patch moves. Use a second patch");
		if (hops >= MAX_LINK_HOPS) throw new Error("its symlinks form a loop");
		// Not `join`, which would cancel a ".." against a name that may be a link.
		return this.follow(isAbsolute(entry.target) ? entry.target : dirname(place) + sep + entry.target, hops + 1);
	}

	at(place: string): Entry | undefined {
		if (!this.#entries.has(place)) this.#entries.set(place, this.#onDisk(place));
		return this.#entries.get(place);
	}

	#onDisk(place: string): Entry | undefined {
		if (dirname(place) === place) return { kind: "folder" };
		const parent = this.at(dirname(place));
		if (parent?.kind !== "folder" || parent.planned) return undefined;
		const stats = lstatSync(place, { bigint: true, throwIfNoEntry: false });
		if (!stats) return undefined;
		if (stats.isDirectory()) return { kind: "folder" };
		if (stats.isSymbolicLink()) return { kind: "link", target: readlinkSync(place) };
		if (!stats.isFile()) throw new Error("it is not a regular file");
		const ownName = realpathSync.native(place);
		// A disk that ignores letter case still finds `A.ts` when the patch has deleted `a.ts`.
		if (this.#entries.has(ownName) && !this.#entries.get(ownName)) return undefined;
		const identity = stats.nlink > 1 ? `${stats.dev}:${stats.ino}` : ownName;
		const file = this.#files.get(identity) ?? {
			kind: "file",
			size: Number(stats.size),
			bytes: once(() => readTarget(place)),
		};
		this.#files.set(identity, file);
		return file;
	}

	/** Whether `other` finds the file at `place` only because the disk ignores letter case or how accents are composed. */
	isSpellingOf(other: string, place: string): boolean {
		const plain = (path: string) => path.normalize().toLowerCase();
		if (plain(other) !== plain(place) || this.at(other) !== this.at(place)) return false;
		return !readdirSync(dirname(other)).includes(basename(other));
	}

	add(place: string, entry: Entry): void {
		if (this.at(place)) throw new Error(`${place} already exists`);
		const parent = this.at(dirname(place));
		if (!parent) this.add(dirname(place), { kind: "folder", planned: true });
		else if (parent.kind !== "folder") throw new Error(`${dirname(place)} is not a folder`);
		this.#entries.set(place, entry);
	}

	remove(place: string): void {
		this.#entries.set(place, undefined);
	}
}
