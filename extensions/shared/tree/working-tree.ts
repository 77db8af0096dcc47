import { homedir } from "node:os";
import { join, parse } from "node:path";
import type { Host } from "../capability.ts";
import { GitError } from "../git.ts";
import { canonical, isWithin, projectRoot } from "../paths.ts";
import { messageOf } from "../text.ts";
import { Capturer } from "./capture.ts";
import { Keeper } from "./keeper.ts";
import { Enormous, listFolder } from "./listing.ts";
import { Store, storeFolder } from "./store.ts";
import type { Declined, Snapshot } from "./types.ts";

const holdsHome = (folder: string) =>
	folder === parse(folder).root || [homedir(), canonical(homedir())].some((home) => isWithin(home, folder));

// Git exits with 129 when it does not know an option.
const lacksGit = (error: unknown) =>
	error instanceof GitError && (error.exitCode === 129 || error.message.includes("spawn git ENOENT"));

/** The project's files, as one Pi session sees them. Get it from `openTree`. */
export class WorkingTree {
	readonly root: string;
	/** Reads and compares the trees that `snapshot` returns. */
	readonly store: Store;
	/** Keeps those trees for as long as the Pi session exists. */
	readonly keeper: Keeper;
	readonly #capturer: Capturer;
	#declined: Declined | undefined;
	#latest: { startedAt: number; result: Promise<Snapshot | Declined> } | undefined;

	constructor(host: Host) {
		const cwd = canonical(host.ctx.cwd);
		const repository = projectRoot(cwd);
		// A home folder that is a repository of dotfiles is not the project of every folder inside it.
		this.root = holdsHome(repository) ? cwd : repository;
		if (holdsHome(this.root)) this.#declined = { declined: "it is your home folder, or holds it" };
		this.store = new Store(storeFolder(this.root), host.signal);
		this.keeper = new Keeper(host, this.store);
		this.#capturer = new Capturer(this.store, this.root, join(this.store.folder, "index"));
		// Not on `host.signal`, where a throw would end Pi: Windows refuses to replace an index that another Pi is reading.
		host.pi.on("session_shutdown", () => this.#capturer.close());
	}

	/**
	 * The files as they are now. A caller that only needs them as of some earlier moment gives that moment's
	 * `performance.now()`, and shares any capture that began after it. It never rejects.
	 */
	snapshot(since = performance.now()): Promise<Snapshot | Declined> {
		if (this.#latest && this.#latest.startedAt >= since) return this.#latest.result;
		const capture = () => {
			next.startedAt = performance.now();
			return this.#capture();
		};
		// While it waits for its turn, it is fresh enough for anyone.
		const next = { startedAt: Infinity, result: Promise.resolve(this.#latest?.result).then(capture) };
		this.#latest = next;
		return next.result;
	}

	/**
	 * The paths that are tracked or not ignored, each with whether it is tracked. It reads no file, so it need not wait
	 * for a first capture. A tracked path may be gone from the disk, and a nested repository is one path.
	 */
	async list(): Promise<Map<string, boolean>> {
		if (this.#declined) return new Map();
		await this.store.create();
		return listFolder(this.store, this.root);
	}

	async #capture(): Promise<Snapshot | Declined> {
		if (this.#declined) return this.#declined;
		try {
			const snapshot = await this.#capturer.capture();
			this.keeper.keep([snapshot.hash]);
			this.keeper.tidyWhenDue(this.#capturer.storedBytes);
			return snapshot;
		} catch (error) {
			// A failure must not block the agent's tools, and the next capture may well work.
			if (!(error instanceof Enormous || lacksGit(error))) return { declined: messageOf(error) };
			this.#declined = { declined: lacksGit(error) ? "Git 2.31 or newer is not installed" : messageOf(error) };
			return this.#declined;
		}
	}
}
