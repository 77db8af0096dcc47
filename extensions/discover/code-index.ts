import { existsSync } from "node:fs";
import { extname, join } from "node:path";
import { type Host, load, once, takeTurns } from "../shared/capability.ts";
import { pacer } from "../shared/pacer.ts";
import { storePath } from "../shared/store-path.ts";
import { openTree } from "../shared/tree/open.ts";
import type { Entry } from "../shared/tree/types.ts";
import type { WorkingTree } from "../shared/tree/working-tree.ts";
import { showStatus } from "../shared/ui/show.ts";
import type { Listed, Requests, Status } from "./indexer/protocol.ts";
import { IndexerEnded, IndexerProcess } from "./indexer-process.ts";

const RENEWAL_MS = 10_000;
/** A longer message would hold up typing. */
const FILES_PER_MESSAGE = 3000;
/** How long a first capture waits for a first query, which is answered sooner without it. */
const FIRST_QUERY_MS = 1000;

export class Declined extends Error {
	readonly reason: string;
	constructor(reason: string) {
		super(`This folder is not indexed, because ${reason}. Use grep.`);
		this.reason = reason;
	}
}

/** Links are left out. A file that the tree only names has no id, and the indexer finds out why. */
const idOf = (entry?: Entry) => (entry?.kind === "file" ? entry.id : entry?.kind === "skipped" ? "" : null);

/** Keeps the indexer's list of files in step with the working tree, and puts questions to it. */
export class CodeIndex {
	readonly #host: Host;
	#tree!: WorkingTree;
	/** The last `performance.now()` before which files may have changed. */
	readonly #changedAt: () => number;
	#indexer: IndexerProcess | undefined;
	/** What the indexer was last told: a tree, or with none a listing, and as of when. */
	#told: { tree?: string; at: number } = { at: -1 };
	/** A project's first capture reads every file. Until it is over, the indexer works from a bare list of paths. */
	#awaitsCapture: boolean | undefined;
	readonly #capture = once(async () => {
		if (!this.#awaitsCapture || this.#host.signal.aborted) return;
		await this.#tree.snapshot(this.#changedAt());
		this.#awaitsCapture = false;
		this.catchUp();
	});
	readonly #inTurn = takeTurns();
	#percent = 100;
	#renewal: NodeJS.Timeout | undefined;

	static async open(host: Host, changedAt: () => number): Promise<CodeIndex> {
		const index = new CodeIndex(host, changedAt);
		// The process starts up while the tree's modules load.
		index.#start();
		index.#tree = await openTree(host);
		return index;
	}

	private constructor(host: Host, changedAt: () => number) {
		this.#host = host;
		this.#changedAt = changedAt;
	}

	get root(): string {
		return this.#tree.root;
	}

	/** Asks about the files as they are now. If the indexer was killed, a new one answers. */
	async ask<Name extends keyof Requests>(name: Name, ...args: Parameters<Requests[Name]>) {
		try {
			return await (await this.#sync()).ask(name, ...args);
		} catch (error) {
			if (!(error instanceof IndexerEnded) || this.#host.signal.aborted) throw error;
			return await (await this.#sync()).ask(name, ...args);
		} finally {
			void this.#capture();
		}
	}

	/** Returns when every file is indexed, and a search would have nothing left to wait for. */
	async finish(): Promise<Status> {
		await this.ask("status");
		await this.#capture();
		return this.ask("finish");
	}

	/** Catches up while nobody waits. Whatever stops it also stops the next search, which reports it. */
	catchUp(): void {
		void Promise.allSettled([this.#sync()]);
	}

	#sync(): Promise<IndexerProcess> {
		return this.#inTurn(() => this.#tell());
	}

	#start(): IndexerProcess {
		if (this.#indexer && !this.#indexer.ended) return this.#indexer;
		this.#told = { at: -1 };
		this.#indexer = new IndexerProcess(this.#host.signal, (percent) => this.#showProgress(percent));
		return this.#indexer;
	}

	#showProgress(percent: number): void {
		if (percent === this.#percent || this.#host.signal.aborted) return;
		this.#percent = percent;
		showStatus(this.#host, "index", percent < 100 ? { text: `indexing ${percent}%`, tone: "muted" } : undefined);
		clearTimeout(this.#renewal);
		if (percent < 100) return;
		// A process keeps much of the memory that a large build took, so a fresh one takes over.
		const renew = () => {
			this.#indexer?.stop();
			this.catchUp();
		};
		this.#renewal = setTimeout(renew, RENEWAL_MS).unref();
	}

	async #tell(): Promise<IndexerProcess> {
		this.#host.signal.throwIfAborted();
		const at = this.#changedAt();
		const isCurrent = this.#indexer && !this.#indexer.ended && this.#told.at >= at;
		if (isCurrent && (this.#told.tree || this.#awaitsCapture)) return this.#start();
		this.#awaitsCapture ??= !existsSync(join(this.#tree.store.folder, "index"));
		if (this.#awaitsCapture) setTimeout(this.#capture, FIRST_QUERY_MS).unref();
		const paths = this.#awaitsCapture ? await this.#list() : [];
		if (paths.length > 0) return this.#update(paths, { at });

		const snapshot = await this.#tree.snapshot(at);
		if (snapshot.hash === undefined) {
			this.#indexer?.stop();
			throw new Declined(snapshot.declined);
		}
		const { store } = this.#tree;
		this.#start();
		const [from, to] = [this.#told.tree, snapshot.hash];
		if (from && (await store.has(from))) {
			const changes = (await store.changes(from, to)).map(({ path, after }): Listed => [path, idOf(after)]);
			return this.#update(changes, { tree: to, at }, false);
		}
		const entries = [...(await store.entries(to))].map(([path, entry]): Listed => [path, idOf(entry)]);
		return this.#update(entries, { tree: to, at });
	}

	async #update(listed: Listed[], told: { tree?: string; at: number }, isWhole = true): Promise<IndexerProcess> {
		// A list of changes means nothing to an indexer that has started since.
		const indexer = (!isWhole && this.#indexer) || this.#start();
		if (this.#told.at < 0) await indexer.ask("open", this.root, storePath("index", "contents.sqlite"));
		let sent = 0;
		for (; listed.length - sent > FILES_PER_MESSAGE; sent += FILES_PER_MESSAGE) {
			await indexer.ask("stage", listed.slice(sent, sent + FILES_PER_MESSAGE));
		}
		await indexer.ask("update", listed.slice(sent), isWhole);
		this.#told = told;
		return indexer;
	}

	async #list(): Promise<Listed[]> {
		// What cannot be listed cannot be captured either, and the capture gives the reason.
		const paths = await this.#tree.list().catch(() => new Map<string, boolean>());
		const [listed, pace] = [[] as Listed[], pacer()];
		const { agentFolderIn, listFolder } = await load(() => import("../shared/tree/listing.ts"));
		const ownFolder = agentFolderIn(this.root);
		const hasSubmodules = existsSync(join(this.root, ".gitmodules"));
		// A nested repository's paths join the map while it is being walked.
		for (const [path, isTracked] of paths) {
			if (listed.length % 100 === 0) await pace();
			const mayBeFolder = hasSubmodules || !isTracked || !extname(path);
			if (path.startsWith(ownFolder)) continue;
			if (mayBeFolder && existsSync(`${this.root}/${path}/.git`)) {
				const nested = await listFolder(this.#tree.store, join(this.root, path));
				for (const [inner] of nested) paths.set(`${path}/${inner}`, false);
			} else listed.push([path, ""]);
		}
		return listed;
	}
}
