import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join, posix } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { claim } from "../shared/children/claim.ts";
import { canonical } from "../shared/paths.ts";
import { removeFolder } from "../shared/remove-folder.ts";
import { repositoryKey } from "../shared/repository-key.ts";
import { storePath } from "../shared/store-path.ts";
import { Capturer } from "../shared/tree/capture.ts";
import { copyTree } from "../shared/tree/copy.ts";
import { onDisk } from "../shared/tree/names.ts";
import { Store, storeFolder } from "../shared/tree/store.ts";
import { linkDependencies } from "./dependencies.ts";
import { keepPatch } from "./patches.ts";
import { initRepository } from "./repository.ts";
import { type Work, workBetween } from "./work.ts";

const Manifest = z.object({
	version: z.literal(1),
	root: z.string(),
	repository: z.string(),
	task: z.string(),
	/** The tree from which the worker's changes are counted. */
	base: z.string(),
});
type Manifest = z.infer<typeof Manifest>;

const homeOf = (id = "") => storePath("grunt", "worktrees", id);
const manifestOf = (id: string) => join(homeOf(id), "worker.json");

/** A worker's copy of the project. */
export class Worktree {
	readonly id: string;
	readonly folder: string;
	/** Not the session's own, which stops with the session: work must still be put away then. */
	readonly store: Store;
	readonly #index: string;
	readonly #release: () => void;
	#manifest: Manifest;
	#capturer: Capturer;

	private constructor(id: string, manifest: Manifest, release: () => void) {
		this.id = id;
		this.folder = join(canonical(homeOf(id)), "files", basename(manifest.root));
		this.store = new Store(storeFolder(manifest.root));
		this.#index = join(homeOf(id), "index");
		this.#manifest = manifest;
		this.#release = release;
		this.#capturer = new Capturer(this.store, this.folder, this.#index);
	}

	/** An empty one, for `fill`. */
	static async create(root: string, base: string, task: string): Promise<Worktree> {
		const id = randomBytes(3).toString("hex");
		const release = existsSync(homeOf(id)) ? undefined : await claim(homeOf(id));
		if (!release) return Worktree.create(root, base, task);
		const worktree = new Worktree(id, { version: 1, root, repository: repositoryKey(root), task, base }, release);
		mkdirSync(join(worktree.folder, ".git"), { recursive: true });
		return worktree;
	}

	/** Those, of any project, whose Pi has ended without putting them away. One that nobody worked in just goes. */
	static async *abandoned(): AsyncGenerator<Worktree> {
		const names = existsSync(homeOf()) ? readdirSync(homeOf()) : [];
		for (const id of names.filter((name) => /^[0-9a-f]{6}$/.test(name))) {
			const release = await claim(homeOf(id));
			if (!release) continue;
			if (existsSync(manifestOf(id))) {
				yield new Worktree(id, Manifest.parse(JSON.parse(readFileSync(manifestOf(id), "utf8"))), release);
			} else await removeFolder(homeOf(id)).finally(release);
		}
	}

	get root(): string {
		return this.#manifest.root;
	}

	/** Whether a worker may have changed it. */
	get isOpen(): boolean {
		return existsSync(manifestOf(this.id));
	}

	/** Writes the files and links. What `setUp` then changes is not counted as the worker's. */
	async fill(links: string[], setUp?: () => Promise<void>): Promise<void> {
		const { root, base } = this.#manifest;
		const { store, folder } = this;
		this.#capturer = await copyTree(store, base, folder, this.#index);
		await initRepository(store, { parent: root, folder, index: this.#index, links });
		await linkDependencies(root, folder, links);
		if (setUp) {
			await setUp();
			this.#manifest = { ...this.#manifest, base: (await this.#capturer.capture()).hash };
		}
		await writeFileAtomic(manifestOf(this.id), JSON.stringify(this.#manifest));
	}

	async work(): Promise<Work> {
		return workBetween(this.store, this.#manifest.base, (await this.#capturer.capture()).hash);
	}

	/** Makes a patch of the work, and returns the path of its diff. */
	keep(work: Work, why: string): Promise<string> {
		const { repository, task } = this.#manifest;
		return keepPatch(this.store, work, { repository, id: this.id, task, why });
	}

	/** Moves files that no tree can hold out of the way of `remove`, and returns their new folder. */
	setAside(paths: string[]): string {
		const shelf = storePath("grunt", "unmerged", this.id);
		for (const path of paths) {
			mkdirSync(onDisk(shelf, posix.dirname(path)), { recursive: true, mode: 0o700 });
			renameSync(onDisk(this.folder, path), onDisk(shelf, path));
		}
		return shelf;
	}

	async remove(): Promise<void> {
		this.#capturer.close();
		// With this gone first, a half-removed folder is never taken for work.
		await rm(manifestOf(this.id), { force: true });
		await removeFolder(homeOf(this.id)).finally(this.#release);
	}
}
