import { createHash, randomUUID } from "node:crypto";
import {
	appendFileSync,
	existsSync,
	mkdirSync,
	mkdtempSync,
	renameSync,
	rmSync,
	statSync,
	writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { type GitOptions, git, gitBytes } from "../git.ts";
import { pacer } from "../pacer.ts";
import { storePath } from "../store-path.ts";
import { MODES_FILE, type Modes, modesText, parseModes, sameEntry, toEntry } from "./modes.ts";
import { decodeRecords } from "./names.ts";
import type { Change, Entry, Extent } from "./types.ts";

export const storesFolder = (): string => storePath("trees", "v1");

export const storeFolder = (root: string): string =>
	join(storesFolder(), `${basename(root).slice(0, 40)}-${createHash("sha1").update(root).digest("hex").slice(0, 12)}`);

// These outrank the project's own attributes, so that bytes are stored as they are.
export const ATTRIBUTES = "* -text -eol -crlf -filter -ident -working-tree-encoding !diff\n";
const CONFIG = `[core]\n\tcompression = 1\n\tignoreCase = false\n\tprotectNTFS = ${process.platform === "win32"}\n`;
/** Left out of a folder that is not a repository, where often nobody has written a `.gitignore`. */
const EXCLUDES = "node_modules/\n.venv/\nvenv/\n__pycache__/\n.*_cache/\n.tox/\n.gradle/\n.hg/\n.svn/\n.DS_Store\n";

const BATCH_BYTES = 16 * 1024 * 1024;
export const WITHOUT_MODES = ["--", `:(top,exclude,literal)${MODES_FILE}`];

export interface RunOptions extends Omit<GitOptions, "store"> {
	workTree?: string;
	index?: string;
}

/** A private Git repository that holds the trees of one project. The user's repository knows nothing of it. */
export class Store {
	readonly folder: string;
	readonly #signal: AbortSignal | undefined;
	readonly #modes = new Map<string, Modes>();
	#tidiedAt: number | undefined;

	constructor(folder: string, signal?: AbortSignal) {
		this.folder = folder;
		this.#signal = signal;
	}

	/** Makes the store if it is not there. It appears whole, even if another Pi makes it too. */
	async create(): Promise<void> {
		if (existsSync(this.folder)) return;
		mkdirSync(dirname(this.folder), { recursive: true, mode: 0o700 });
		const draft = mkdtempSync(`${this.folder}.`);
		try {
			await git(draft, ["init", "-q", "--bare", "--template="], { store: { gitDir: draft } });
			for (const name of ["info", "indexes", "sessions"]) mkdirSync(join(draft, name));
			writeFileSync(join(draft, "info/attributes"), ATTRIBUTES);
			writeFileSync(join(draft, "info/exclude"), EXCLUDES);
			appendFileSync(join(draft, "config"), CONFIG);
			renameSync(draft, this.folder);
		} catch (error) {
			rmSync(draft, { recursive: true, force: true });
			if (!existsSync(this.folder)) throw error;
		}
	}

	/** A new path for an index or a temporary folder. What a killed process leaves there is tidied away. */
	scratchPath(): string {
		return join(this.folder, "indexes", `${process.pid}-${randomUUID()}`);
	}

	/** Whether any process has tidied the store since the last call, so that what was in it may be gone. */
	wasTidied(): boolean {
		const before = this.#tidiedAt;
		this.#tidiedAt = statSync(join(this.folder, "packed-refs"), { throwIfNoEntry: false })?.mtimeMs;
		if (before !== this.#tidiedAt) this.#modes.clear();
		return before !== this.#tidiedAt;
	}

	/** Moves a store that Git cannot open out of the way, whole, so that a new one can take its place. */
	async setAsideIfBroken(): Promise<void> {
		if (!existsSync(this.folder) || (await this.text(["rev-parse", "--git-dir"], { accept: [128] }))) return;
		renameSync(this.folder, storePath("trees", `damaged-${basename(this.folder)}-${Date.now()}`));
		this.#modes.clear();
	}

	run(args: string[], { workTree, index, signal, ...options }: RunOptions = {}): Promise<Buffer> {
		const store = { gitDir: this.folder, workTree, index };
		const signals = [signal, this.#signal].filter((given) => given !== undefined);
		return gitBytes(workTree ?? this.folder, args, { ...options, store, signal: AbortSignal.any(signals) });
	}

	async text(args: string[], options?: RunOptions): Promise<string> {
		return (await this.run(args, options)).toString().replace(/\n$/, "");
	}

	/** The sizes of those of the objects that are still stored. */
	async sizes(ids: string[]): Promise<Map<string, number>> {
		if (ids.length === 0 || !existsSync(this.folder)) return new Map();
		const lines = await this.text(["cat-file", "--buffer", "--batch-check"], { input: `${ids.join("\n")}\n` });
		return new Map([...lines.matchAll(/^(\w+) \w+ (\d+)$/gm)].map(([, id = "", size]) => [id, Number(size)]));
	}

	/** Whether a tree is still stored: old ones are tidied away. */
	async has(tree: string): Promise<boolean> {
		return this.#modes.has(tree) || (await this.sizes([tree])).has(tree);
	}

	/** The bytes of each id, in the order given, read in batches of bounded size. */
	async *read(ids: string[]): AsyncGenerator<Buffer, undefined> {
		const sizes = await this.sizes(ids);
		if (ids.some((id) => !sizes.has(id))) throw new Error("The files are no longer stored.");
		const sizeAt = (index: number) => sizes.get(ids[index] ?? "") ?? 0;
		for (let start = 0, end = 0; start < ids.length; start = end) {
			for (let total = 0; end < ids.length && total < BATCH_BYTES; end++) total += sizeAt(end);
			const input = `${ids.slice(start, end).join("\n")}\n`;
			const output = await this.run(["cat-file", "--buffer", "--batch"], { input });
			for (let index = start, at = 0; index < end; at += sizeAt(index++) + 1) {
				at = output.indexOf("\n", at) + 1;
				yield output.subarray(at, at + sizeAt(index));
			}
		}
	}

	write(bytes: string | Uint8Array): Promise<string> {
		return this.text(["hash-object", "-w", "--stdin"], { input: bytes });
	}

	/** Saves reading back the permissions of a tree that was just made. */
	rememberModes(tree: string, modes: Modes): void {
		this.#modes.set(tree, modes);
	}

	async modes(tree: string): Promise<Modes> {
		const modes = this.#modes.get(tree) ?? parseModes(await this.text(["cat-file", "blob", `${tree}:${MODES_FILE}`]));
		this.rememberModes(tree, modes);
		return modes;
	}

	/** What a tree has, by path: all of it, or what is wanted. */
	async entries(tree: string, isWanted: (path: string) => boolean = Boolean): Promise<Map<string, Entry>> {
		const [output, modes] = await Promise.all([this.run(["ls-tree", "-r", "-z", tree]), this.modes(tree)]);
		const entries = new Map<string, Entry>();
		const pace = pacer();
		for (const [index, record] of decodeRecords(output).entries()) {
			if (index % 1000 === 0) await pace();
			const tab = record.indexOf("\t");
			const path = record.slice(tab + 1);
			if (path === MODES_FILE || !isWanted(path)) continue;
			const entry = toEntry(path, record.slice(0, 6), record.slice(tab - 40, tab), modes);
			if (entry) entries.set(path, entry);
		}
		return entries;
	}

	/** The paths at which two trees differ. */
	async changes(from: string, to: string): Promise<Change[]> {
		if (from === to) return [];
		const [output, older, newer] = await Promise.all([
			this.run(["diff-tree", "-r", "-z", from, to]),
			this.modes(from),
			this.modes(to),
		]);
		const records = decodeRecords(output);
		const changes: Change[] = [];
		for (let index = 0; index < records.length; index += 2) {
			const [oldMode = "", newMode = "", oldId = "", newId = ""] = (records[index] ?? "").slice(1).split(" ");
			const path = records[index + 1] ?? "";
			if (path === MODES_FILE && modesText(older) !== modesText(newer)) return this.#compareWhole(from, to);
			changes.push({ path, before: toEntry(path, oldMode, oldId, older), after: toEntry(path, newMode, newId, newer) });
		}
		return changes;
	}

	/** Finds what Git's comparison cannot: files that differ in their permissions alone. */
	async #compareWhole(from: string, to: string): Promise<Change[]> {
		const [before, after] = await Promise.all([this.entries(from), this.entries(to)]);
		const paths = [...before.keys(), ...[...after.keys()].filter((path) => !before.has(path))];
		const differing = paths.filter((path) => !sameEntry(before.get(path), after.get(path)));
		return differing.sort().map((path) => ({ path, before: before.get(path), after: after.get(path) }));
	}

	/** The unified diff between two trees. Skipped files are left out. It is not masked, and not capped. */
	diff(from: string, to: string): Promise<string> {
		return this.text(["diff-tree", "-r", "-p", "-M", "--ignore-submodules", from, to, ...WITHOUT_MODES]);
	}

	/** How much differs within each pair of trees. Skipped files do not count. */
	async measure(pairs: [from: string, to: string][]): Promise<Extent[]> {
		if (pairs.length === 0) return [];
		const args = ["diff-tree", "--stdin", "-r", "--shortstat", "--ignore-submodules", ...WITHOUT_MODES];
		const output = await this.text(args, { input: pairs.map((pair) => `${pair.join(" ")}\n`).join("") });
		const [, ...summaries] = output.split(/^\w{40} \w{40}$/m);
		return summaries.map((summary) => {
			const numberOf = (noun: string) => Number(new RegExp(`(\\d+) ${noun}`).exec(summary)?.[1] ?? 0);
			return { files: numberOf("file"), added: numberOf("insertion"), removed: numberOf("deletion") };
		});
	}
}
