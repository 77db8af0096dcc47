import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { getSystemErrorMap } from "node:util";
import { withFileMutationQueue } from "@earendil-works/pi-coding-agent";
import { storePath } from "../shared/store-path.ts";
import { codeOf, messageOf } from "../shared/text.ts";

export type Step =
	| { kind: "write"; path: string; before: Buffer; after: Buffer }
	| { kind: "create"; path: string; bytes: Buffer }
	| { kind: "move"; path: string; to: string }
	| { kind: "remove"; path: string };

/** Holds a file's old bytes while it is being overwritten. Only a crash, or a failure to put them back, leaves them. */
export const rescueFolder = (): string => storePath("rescued");

/** An error's message or, for one from the system, its plain words without the call and the path. */
export const causeOf = (error: unknown): string =>
	getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(error);

/** Runs `action` while holding the place of every one of these files in Pi's mutation queue. */
export async function withFilesQueued<Result>(paths: string[], action: () => Promise<Result>): Promise<Result> {
	// Pi queues by real path: to ask twice for one would be to wait for ourselves. A fixed order keeps two callers
	// from waiting for each other. What has no real path though it exists, such as a link loop, has no place.
	const keyOf = (path: string) =>
		fs.realpath(path).catch((error) => (["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "") ? path : []));
	const keys = (await Promise.all(paths.map(keyOf))).flat();
	const unique = new Set(process.platform === "win32" ? keys.map((key) => key.toLowerCase()) : keys);
	return [...unique].sort().reduce((inner, key) => () => withFileMutationQueue(key, inner), action)();
}

/** In place, so that links, owner and attributes stay. It never empties the file first, as a full disk could keep it so. */
async function overwrite(path: string, bytes: Buffer): Promise<void> {
	const { mode } = await fs.stat(path);
	await fs.writeFile(path, bytes, { flag: "r+" });
	await fs.truncate(path, bytes.length);
	// Writing clears the set-user and set-group bits.
	if (mode & 0o6000) await fs.chmod(path, mode);
}

/** A store that cannot be written is no reason to refuse an edit, but a full disk is: the edit could stop halfway. */
async function keepCopy(copy: string, bytes: Buffer): Promise<boolean> {
	try {
		await fs.mkdir(dirname(copy), { recursive: true, mode: 0o700 });
		await fs.writeFile(copy, bytes, { mode: 0o600 });
		return true;
	} catch (error) {
		if (["EACCES", "EPERM", "EROFS", "ENOTDIR"].includes(codeOf(error) ?? "")) return false;
		throw error;
	}
}

/** Steps done so far, and how to take them back. */
class Transaction {
	readonly #undo: { path: string; action: () => Promise<unknown> }[] = [];
	readonly #setAside: string[] = [];

	async perform(step: Step): Promise<void> {
		const { path } = step;
		if (step.kind === "remove") return this.#remove(path);
		if (step.kind === "move") return this.#move(path, step.to);
		if (step.kind === "create") return this.#create(path, step.bytes);
		return this.#write(path, step.before, step.after);
	}

	async #write(path: string, before: Buffer, after: Buffer): Promise<void> {
		const copy = join(rescueFolder(), `${randomUUID().slice(0, 8)}-${basename(path).slice(-60)}`);
		const discard = async () => existsSync(copy) && fs.rm(copy);
		this.#undo.push({ path: copy, action: discard });
		const isKept = await keepCopy(copy, before);
		if (isKept) this.#setAside.push(copy);

		const isAsBefore = async () => before.equals(await fs.readFile(path));
		if (!(await isAsBefore())) throw new Error("something else changed it meanwhile");
		async function putBack() {
			if (!(await isAsBefore())) await overwrite(path, before);
			await discard();
		}
		// In place of discarding the copy: should the way back fail, it is the only one.
		this.#undo.splice(-1, 1, { path: isKept ? `${path} (kept as ${copy})` : path, action: putBack });
		await overwrite(path, after);
	}

	/** Fails, rather than overwrites, when something is there. */
	async #create(path: string, bytes: Buffer): Promise<void> {
		await this.#makeFolder(dirname(path));
		const handle = await fs.open(path, "wx");
		this.#undo.push({ path, action: () => fs.rm(path, { force: true }) });
		await handle.writeFile(bytes).finally(() => handle.close());
	}

	async #makeFolder(path: string): Promise<void> {
		if (existsSync(path) || dirname(path) === path) return;
		await this.#makeFolder(dirname(path));
		await fs.mkdir(path);
		this.#undo.push({ path, action: () => fs.rmdir(path) });
	}

	async #move(path: string, to: string): Promise<void> {
		// The empty file claims the name, since a rename replaces whatever it finds.
		await this.#create(to, Buffer.alloc(0));
		try {
			await fs.rename(path, to);
			// In place of removing the empty file: should the way back fail, `to` is the only copy.
			this.#undo.splice(-1, 1, { path, action: () => fs.rename(to, path) });
		} catch (error) {
			if (codeOf(error) !== "EXDEV") throw error;
			await fs.cp(path, to, { verbatimSymlinks: true, preserveTimestamps: true });
			await this.#remove(path);
		}
	}

	async #remove(path: string): Promise<void> {
		const aside = join(dirname(path), `.pylon-deleted-${randomUUID()}`);
		await fs.rename(path, aside);
		this.#setAside.push(aside);
		this.#undo.push({ path: `${path} (kept as ${aside})`, action: () => fs.rename(aside, path) });
	}

	async finish(): Promise<void> {
		// On Windows a virus scanner holds a new file for a moment. Node retries only a recursive removal.
		for (const path of this.#setAside) await fs.rm(path, { force: true, recursive: true, maxRetries: 5 });
	}

	/** Returns what could not be put back. */
	async rollBack(): Promise<string[]> {
		const failures: string[] = [];
		for (const { path, action } of this.#undo.toReversed()) {
			await action().catch((error) => failures.push(`${path}: ${causeOf(error)}`));
		}
		return failures;
	}
}

/** Performs all of `steps` or, after a failure or cancellation, none. */
export async function commit(steps: Step[], signal?: AbortSignal): Promise<void> {
	const transaction = new Transaction();
	for (const step of steps) {
		try {
			if (signal?.aborted) throw new Error("cancelled");
			await transaction.perform(step);
			if (signal?.aborted) throw new Error("cancelled");
		} catch (error) {
			const failures = await transaction.rollBack();
			const outcome = failures.length ? `Could not put back ${failures.join("; ")}` : "Nothing was changed";
			throw new Error(`${causeOf(error)} (at ${step.path}). ${outcome}`, { cause: error });
		}
	}
	await transaction.finish();
}
