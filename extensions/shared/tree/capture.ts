import { cpSync, existsSync, renameSync, rmSync, type Stats } from "node:fs";
import { join } from "node:path";
import { GitError } from "../git.ts";
import { pacer } from "../pacer.ts";
import { isSecretFile } from "../secret-files.ts";
import { blobId } from "./blob-id.ts";
import { isStraySidecar } from "./databases.ts";
import { isShutOff, openDisk, reasonToSkip } from "./disk.ts";
import { agentFolderIn, checkCount, Enormous, isListedApart, listFolder } from "./listing.ts";
import { MODES_FILE, type Modes, modesText, parseModes, SKIPPED_MODE, usualMode } from "./modes.ts";
import { decodeRecords, encodeRecords } from "./names.ts";
import type { Store } from "./store.ts";
import type { Skipped, Snapshot } from "./types.ts";

const MOST_BYTES = 2 * 1024 ** 3;
/** From this many files on they go into one pack, not into a file each. */
const PACK_FROM = 200;
/** Git compares times in whole seconds, so it can miss a second change that comes this soon. */
const SETTLING_MS = 2000;
const STORED = "stored";
/** The stamp of a file whose folder may not be entered. */
const UNSEEN = blobId(Buffer.from("unseen"));

/** What the index holds, so that it need not be listed for each capture. */
interface Known {
	/** For each path `STORED`, or the stamp of a skipped file. */
	paths: Map<string, string>;
	modes: Modes;
	/** The change times of the files that had only just changed when they were last seen. */
	settling: Map<string, number>;
	hash?: string;
}

/** What one capture found to do. */
interface Work {
	/** Lines for `update-index --index-info`. */
	edits: string[];
	files: string[];
	bytes: number;
	skipped: Skipped[];
	modesChanged: boolean;
}

const removal = (path: string) => `0 ${"0".repeat(40)}\t${path}`;
const stampOf = ({ size, mtimeMs, ctimeMs, ino }: Stats) => blobId(Buffer.from(`${size} ${mtimeMs} ${ctimeMs} ${ino}`));

/**
 * Turns a folder into a tree of the store. It works on its own copy of the index, so it needs no lock: two Pi
 * processes never meet, and one that is killed leaves nothing in the way. Captures must not overlap.
 */
export class Capturer {
	/** How much it has added to the store, before compression. */
	storedBytes = 0;
	readonly #store: Store;
	readonly #root: string;
	readonly #index: string;
	readonly #savedIndex: string | undefined;
	#known: Known | undefined;

	/** `savedIndex` is where the index rests between Pi sessions. */
	constructor(store: Store, root: string, savedIndex?: string) {
		this.#store = store;
		this.#root = root;
		this.#index = store.scratchPath();
		this.#savedIndex = savedIndex;
	}

	async capture(): Promise<Snapshot> {
		for (let attempt = 1; ; attempt++) {
			try {
				// A second failure points at the index, and not at a file that changed while Git was reading it.
				return await this.#capture(attempt === 3);
			} catch (error) {
				this.#known = undefined;
				if (attempt === 3 || !(error instanceof GitError)) throw error;
				await this.#store.setAsideIfBroken();
			}
		}
	}

	close(): void {
		if (!existsSync(this.#index)) return;
		if (this.#known?.hash && this.#savedIndex) renameSync(this.#index, this.#savedIndex);
		else rmSync(this.#index);
	}

	#git(args: string[], input?: Buffer, config?: Record<string, string>) {
		return this.#store.run(args, { workTree: this.#root, index: this.#index, input, config });
	}

	async #load(afresh: boolean): Promise<Known> {
		await this.#store.create();
		for (const path of [this.#index, `${this.#index}.lock`]) rmSync(path, { force: true });
		const known: Known = {
			paths: new Map(),
			modes: { umask: process.umask(), unusual: new Map() },
			settling: new Map(),
		};
		if (afresh || !this.#savedIndex || !existsSync(this.#savedIndex)) return known;
		// Git trusts only the entries that are older than the index, so the copy keeps its time.
		cpSync(this.#savedIndex, this.#index, { preserveTimestamps: true });
		const [entries, modes] = await Promise.all([
			this.#git(["ls-files", "-z", "--stage"]),
			this.#git(["cat-file", "blob", `:${MODES_FILE}`]),
		]);
		const pace = pacer();
		for (const record of decodeRecords(entries)) {
			if (known.paths.size % 1000 === 0) await pace();
			known.paths.set(record.slice(50), record.startsWith(SKIPPED_MODE) ? record.slice(7, 47) : STORED);
		}
		known.paths.delete(MODES_FILE);
		return { ...known, modes: parseModes(modes.toString()) };
	}

	async #capture(afresh: boolean): Promise<Snapshot> {
		if (this.#store.wasTidied() || !this.#known || !existsSync(this.#index)) this.#known = await this.#load(afresh);
		const known = this.#known;
		const isFirst = !existsSync(this.#index);
		const [listed, touched] = await Promise.all([
			listFolder(this.#store, this.#root),
			this.#git(["diff-files", "-z", "--name-only"]),
		]);
		const work = await this.#survey(known, listed, new Set(decodeRecords(touched)));
		if (work.bytes > MOST_BYTES) throw new Enormous("its files take more than 2 GB");
		if (work.modesChanged || isFirst) {
			work.edits.push(`100644 ${await this.#store.write(modesText(known.modes))}\t${MODES_FILE}`);
		}
		if (work.edits.length + work.files.length > 0) known.hash = undefined;
		if (work.edits.length > 0) await this.#git(["update-index", "-z", "--index-info"], encodeRecords(work.edits));
		if (work.files.length > 0) {
			const config = work.files.length < PACK_FROM ? undefined : { "core.bigFileThreshold": "1" };
			await this.#git(["update-index", "--add", "--replace", "-z", "--stdin"], encodeRecords(work.files), config);
		}
		known.hash ??= (await this.#git(["write-tree"])).toString().trim();
		this.#store.rememberModes(known.hash, known.modes);
		this.storedBytes += work.bytes;
		if (isFirst && this.#savedIndex) {
			cpSync(this.#index, `${this.#index}.copy`, { preserveTimestamps: true });
			renameSync(`${this.#index}.copy`, this.#savedIndex);
		}
		return { hash: known.hash, skipped: work.skipped };
	}

	/** Brings `known` up to date with the disk, and returns what the index needs in order to follow. */
	async #survey(known: Known, listed: Map<string, boolean>, touched: Set<string>): Promise<Work> {
		const work: Work = { edits: [], files: [], bytes: 0, skipped: [], modesChanged: false };
		const [look, pace, now] = [openDisk(this.#root), pacer(), Date.now()];
		const ownFolder = agentFolderIn(this.#root);

		function setMode(path: string, stats?: Stats) {
			const { umask, unusual } = known.modes;
			const bits = stats?.isFile() ? stats.mode & 0o777 : undefined;
			const mode = bits === usualMode(umask, Boolean((bits ?? 0) & 0o100)) ? undefined : bits;
			if (mode === unusual.get(path)) return;
			// Earlier trees share the map.
			if (!work.modesChanged) known.modes = { umask, unusual: new Map(unusual) };
			work.modesChanged = true;
			if (mode === undefined) known.modes.unusual.delete(path);
			else known.modes.unusual.set(path, mode);
		}
		function skip(path: string, reason: Skipped["reason"], stamp: string) {
			work.skipped.push({ path, reason });
			if (known.paths.get(path) !== stamp) work.edits.push(`${SKIPPED_MODE} ${stamp}\t${path}`);
			known.paths.set(path, stamp);
		}
		const forget = (path: string) => {
			if (isShutOff(this.#root, path)) skip(path, "unreadable", UNSEEN);
			else if (known.paths.delete(path)) work.edits.push(removal(path));
			known.settling.delete(path);
			setMode(path);
		};

		// A nested repository's paths join the map while it is being walked.
		let seen = 0;
		for (const [path, tracked] of listed) {
			if (++seen % 1000 === 0) await pace();
			if (!tracked && isStraySidecar(path, look, listed)) {
				forget(path);
				continue;
			}
			const held = known.paths.get(path);
			const settlingSince = known.settling.get(path);
			const unchanged = held === STORED && !touched.has(path);
			if (unchanged && settlingSince === undefined && (tracked || !isSecretFile(path))) continue;
			if (path === MODES_FILE || path.startsWith(ownFolder)) continue;
			await pace();
			const stats = look(path);
			if (!stats?.isFile() && !stats?.isSymbolicLink()) {
				forget(path);
				const folder = join(this.#root, path);
				if (!stats?.isDirectory() || !isListedApart(folder, path, listed)) continue;
				for (const [inner, isTracked] of await listFolder(this.#store, folder))
					listed.set(`${path}/${inner}`, isTracked);
				checkCount(listed.size);
				continue;
			}
			const reason = reasonToSkip(this.#root, path, stats, tracked);
			setMode(path, reason ? undefined : stats);
			if (!reason && now - stats.ctimeMs < SETTLING_MS) known.settling.set(path, stats.ctimeMs);
			else known.settling.delete(path);
			if (reason) skip(path, reason, stampOf(stats));
			else if (!unchanged || settlingSince !== stats.ctimeMs) {
				known.paths.set(path, STORED);
				// Without its entry, Git reads the file again even though it sees no change.
				if (unchanged) work.edits.push(removal(path));
				work.files.push(path);
				work.bytes += stats.size;
			}
		}
		for (const path of known.paths.keys()) if (!listed.has(path)) forget(path);
		return work;
	}
}
