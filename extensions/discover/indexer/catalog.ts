import { isSecretFile } from "../../shared/secret-files.ts";
import { blobId } from "../../shared/tree/blob-id.ts";
import type { Declaration } from "../parse/declarations.ts";
import { type Content, Contents, type Digest, removeDatabase } from "./database.ts";
import type { Listed, Status } from "./protocol.ts";
import { standingOf } from "./scope.ts";
import { decode, digest, digestAll, keyOf, readSource, type Source } from "./source.ts";
import type { Page } from "./trigrams.ts";

/** Each write to the full-text table has a fixed cost, so files are stored in batches. */
const BATCH_BYTES = 2 * 1024 * 1024;

export interface ProjectFile {
	path: string;
	/** 0 for source, more for tests and vendored code. */
	standing: number;
	/** The id that it was listed with, and the key of the bytes that were found. */
	id: string;
	key?: string;
	/** Without either, it waits to be indexed. */
	content?: Content;
	skipped?: string;
	/** Of its content's names, once a search has made them. */
	filter?: string;
	pages?: Page[];
}

/** With every field there from the start, all files have one shape, and loops over them stay fast. */
const UNREAD = { key: undefined, content: undefined, skipped: undefined, filter: undefined, pages: undefined };

export type Batch = { file: ProjectFile; source: Source }[];

export interface OpenFile {
	bytes: Buffer;
	text: string;
	declarations(): Declaration[];
}

/** One project's files, and which stored content each has. Its methods must not overlap. */
export class Catalog {
	readonly root: string;
	readonly files = new Map<string, ProjectFile>();
	readonly pending = new Set<ProjectFile>();
	contents: Contents;
	readonly #database: string;
	#removedAt = 0;
	/** Files that were not as listed when they were read. No later listing need mention them, so they are reread. */
	readonly #drifted = new Set<ProjectFile>();

	constructor(root: string, database: string) {
		this.root = root;
		this.#database = database;
		this.contents = new Contents(database);
	}

	#set(path: string, id: string | null): void {
		const old = this.files.get(path);
		if (old) for (const set of [this.pending, this.#drifted]) set.delete(old);
		if (id === null) return void this.files.delete(path);
		const file: ProjectFile = { path, id, standing: old?.standing ?? standingOf(path), ...UNREAD };
		this.files.set(path, file);
		const content = id ? this.contents.find(keyOf(path, id)) : undefined;
		if (isSecretFile(path)) file.skipped = "secret";
		else if (content) this.#settle(file, keyOf(path, id), content);
		else this.pending.add(file);
	}

	#settle(file: ProjectFile, key: string | undefined, found: Content | string | undefined): void {
		const isContent = typeof found === "object";
		file.key = key;
		file.skipped = isContent ? (found.skipped ?? undefined) : found;
		file.content = isContent && !found.skipped ? found : undefined;
		file.filter = undefined;
		file.pages = undefined;
		this.pending.delete(file);
		const isAsListed = key ? key === keyOf(file.path, file.id) : found !== "unreadable";
		if (file.id && !isAsListed) this.#drifted.add(file);
	}

	update(listed: Listed[], isWhole: boolean): void {
		for (const { path, id } of [...this.#drifted]) this.#set(path, id);
		if (isWhole) for (const set of [this.files, this.pending, this.#drifted]) set.clear();
		for (const [path, id] of listed) this.#set(path, id);
	}

	/** Looks every file up again if rows were removed, by this process or another. */
	recheck(): void {
		if (this.#removedAt === this.contents.removedAt) return;
		this.#removedAt = this.contents.removedAt;
		for (const { path, id } of [...this.files.values()]) this.#set(path, id);
	}

	/** Replaces a damaged database with an empty one. */
	startOver(): void {
		this.contents.close();
		removeDatabase(this.#database);
		this.contents = new Contents(this.#database);
		this.#removedAt = 0;
		this.recheck();
	}

	/**
	 * Reads on through `files`, and returns the next of those that still need parsing: none when it is through. It
	 * passes over bytes that are not `wanted`.
	 */
	read(files: Iterator<ProjectFile>, wanted?: (bytes: Buffer) => boolean): Batch {
		const batch: Batch = [];
		for (let size = 0; size < BATCH_BYTES; ) {
			const { done, value: file } = files.next();
			if (done) break;
			if (!this.pending.has(file)) continue;
			const bytes = readSource(this.root, file.path);
			if (typeof bytes === "string") this.#settle(file, undefined, bytes);
			if (typeof bytes === "string" || wanted?.(bytes) === false) continue;
			const key = keyOf(file.path, blobId(bytes));
			const content = this.contents.find(key);
			if (content) this.#settle(file, key, content);
			else batch.push({ file, source: { path: file.path, key, bytes: new Uint8Array(bytes) } });
			size += content ? 0 : bytes.length;
		}
		return batch;
	}

	/** A file that was listed anew while its batch was being parsed keeps waiting. */
	store(batch: Batch, digests: Digest[]): void {
		const added = this.contents.add(digests);
		for (const { file, source } of batch)
			if (this.pending.has(file)) this.#settle(file, source.key, added.get(source.key));
	}

	/** Makes the index complete as far as one query goes: indexes the waiting files whose text `mayMatch`. */
	async indexMatching(files: ProjectFile[], query: string, mayMatch: (text: string) => boolean): Promise<void> {
		if (this.pending.size === 0) return;
		// Decoding as Latin-1 is much faster, and leaves ASCII as it is.
		const encoding = /[^\s -~]/.test(query) ? "utf8" : "latin1";
		const waiting = files.values();
		const next = () => this.read(waiting, (bytes) => mayMatch(bytes.toString(encoding)));
		for (let batch = next(); batch.length > 0; batch = next()) {
			this.store(batch, await digestAll(batch.map(({ source }) => source)));
		}
	}

	/** A file as it is on disk now, with the declarations of those very bytes. */
	async open(file: ProjectFile): Promise<OpenFile | undefined> {
		if (file.skipped) return undefined;
		const read = readSource(this.root, file.path);
		if (typeof read === "string") return void this.#settle(file, undefined, read);
		const [bytes, key] = [Buffer.from(read), keyOf(file.path, blobId(read))];
		if (key !== file.key || file.content?.unparsed) {
			const stored = this.contents.find(key);
			const digested = !stored || stored.unparsed ? await digest({ path: file.path, key, bytes }) : undefined;
			if (digested && stored) this.contents.complete(stored, digested);
			else if (digested) this.contents.add([digested]);
			this.#settle(file, key, this.contents.find(key));
		}
		const { content } = file;
		return content && { bytes, text: decode(bytes), declarations: () => this.contents.declarations(content) };
	}

	/** The stored rows that this project uses. */
	rows(): number[] {
		return [...this.files.values()].flatMap(({ key, content }) => {
			return (content ?? (key ? this.contents.find(key) : undefined))?.row ?? [];
		});
	}

	status(): Status {
		const status: Status = {
			files: 0,
			pending: this.pending.size,
			declarations: 0,
			skipped: {},
			bytes: this.contents.bytes,
		};
		for (const { content, skipped } of this.files.values()) {
			if (skipped) status.skipped[skipped] = (status.skipped[skipped] ?? 0) + 1;
			if (!content) continue;
			status.files++;
			if (!content.unparsed) status.declarations += content.names.split("\n").length - 1;
		}
		return status;
	}
}
