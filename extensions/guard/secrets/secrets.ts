// The secrets that this session knows of.
import { randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pacer } from "../../shared/pacer.ts";
import { isEnvFile } from "../../shared/secret-files.ts";
import { storePath } from "../../shared/store-path.ts";
import { realPath, smallText } from "../paths/place.ts";
import { type EnvFile, environmentSecrets, readEnvFile } from "./env.ts";
import { type Known, maskId, maskText, secretSpans } from "./masker.ts";
import { keySpans } from "./shapes.ts";

const MAX_FOLDERS = 2000;
/** Of the files that a call names, this many are opened to look for keys, and this many followed if they are links. */
const MAX_OPENED = 20;
const MAX_FOLLOWED = 200;
/** direnv's file is a script, so it is shown, but its secrets count. */
const DIRENV = /^\.envrc(\.(local|private))?$/;
/** The file's name at the start of a search's line, as in `app/.env:4:PORT=80`. */
const SEARCH_HIT = /(?:^|[\\/])([\w.-]{0,60}(?:env|vars)[\w.-]{0,60}):\S/gm;
const SKIPPED = /^(\.(?!devcontainer$|config$).*|node_modules|vendor|target|dist|build|venv)$/;

/** Masks outlive the process, so every Pi of this user shares one key. */
function storedKey(): Buffer {
	const path = storePath("guard", "mask-key");
	if (!existsSync(path)) {
		mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
		const draft = `${path}.${process.pid}`;
		writeFileSync(draft, `1:${randomBytes(32).toString("hex")}\n`, { mode: 0o600 });
		try {
			linkSync(draft, path);
		} catch (error) {
			if (!existsSync(path)) throw error;
		} finally {
			rmSync(draft);
		}
	}
	return readFileSync(path);
}

/** With a full or read-only disk, secrets are still masked, but only this Pi session can restore its masks. */
function maskKey(): Buffer {
	try {
		return storedKey();
	} catch {
		return randomBytes(32);
	}
}

/** The `.env` files in `folders` and, down to `depth` levels, below them. */
async function findEnvFiles(folders: string[], depth: number, budget = MAX_FOLDERS): Promise<string[]> {
	// A folder that cannot be listed is no reason to fail a tool call.
	const listings = await Promise.all(folders.map((folder) => readdir(folder, { withFileTypes: true }).catch(() => [])));
	const entries = listings.flat();
	const paths = (kept: typeof entries) => kept.map(({ parentPath, name }) => join(parentPath, name));
	const files = paths(
		entries.filter((entry) => !entry.isDirectory() && (isEnvFile(entry.name) || DIRENV.test(entry.name))),
	);
	const below = depth
		? paths(entries.filter((entry) => entry.isDirectory() && !SKIPPED.test(entry.name))).slice(0, budget)
		: [];
	return below.length ? [...files, ...(await findEnvFiles(below, depth - 1, budget - below.length))] : files;
}

export class Secrets {
	private readonly key = maskKey();
	private readonly folders: string[];
	private readonly files = new Map<string, EnvFile & { text: string }>();
	/** Never forgotten: a secret that has left its file may still be in a log. */
	private readonly known = new Map<string, Known>();
	private readonly origins = new Map<string, Map<string, string>>();
	private searched?: Promise<void>;

	constructor(root: string, cwd: string) {
		this.folders = [...new Set([root, cwd])];
	}

	private learn(secrets: Known[]): void {
		for (const secret of secrets) this.known.set(`${secret.after}\0${secret.value}`, secret);
	}

	private readEnv(path: string): EnvFile | undefined {
		const text = smallText(path);
		if (text !== undefined && this.files.get(path)?.text !== text) {
			const file = readEnvFile(text);
			// The values of before stay, for the diff of a change.
			this.files.set(path, {
				text,
				...file,
				values: [...file.values, ...(this.files.get(path)?.values ?? [])].slice(0, 5000),
			});
			this.learn(file.secrets);
		}
		return this.files.get(path);
	}

	/** Takes in the `.env` files as they are now. Deeper folders are searched once. */
	async refresh(): Promise<void> {
		this.searched ??= findEnvFiles(this.folders, 4).then((paths) => {
			this.learn(environmentSecrets(process.env));
			for (const path of paths) this.readEnv(path);
		});
		await this.searched;
		for (const path of new Set([...this.files.keys(), ...(await findEnvFiles(this.folders, 0))])) this.readEnv(path);
	}

	/** What to mask besides, when these files are shown: all of an `.env` file's values, and any part of a key. */
	private shownIn(paths: string[]): Known[] {
		const envFiles = paths.flatMap((path, index) => {
			if (basename(path).includes("*")) return /env/.test(basename(path)) ? [...this.files.keys()] : [];
			return isEnvFile(path) || (index < MAX_FOLLOWED && isEnvFile(realPath(path))) ? path : [];
		});
		const keys = paths.slice(0, MAX_OPENED).flatMap((path) => {
			const text = smallText(path, 1 << 18) ?? "";
			const lines = keySpans(text).map(({ start, end, label }) => ({ label, value: text.slice(start, end) }));
			return lines.filter(({ value }) => value.length >= 8);
		});
		return [...envFiles.flatMap((path) => this.readEnv(path)?.values ?? []), ...keys];
	}

	/** A function that masks the output of a call that names `paths`. */
	maskerFor(paths: string[]): (text: string) => string {
		const shown = this.shownIn(paths);
		const known = [...shown, ...this.known.values()];
		return (text) => maskText(text, [...known, ...this.searchedIn(text)], this.key);
	}

	/** A search of a folder shows lines of `.env` files without naming them first. */
	private searchedIn(text: string): Known[] {
		if (this.files.size === 0) return [];
		const names = new Set(Array.from(text.matchAll(SEARCH_HIT), ([, name]) => name));
		return [...this.files].flatMap(([path, { values }]) =>
			names.has(basename(path)) && isEnvFile(path) ? values : [],
		);
	}

	mask(text: string): string {
		return this.maskerFor([])(text);
	}

	async masker(): Promise<(text: string) => string> {
		await this.refresh();
		return (text) => this.mask(text);
	}

	isIn(text: string): boolean {
		return secretSpans(text, [...this.known.values()]).length > 0;
	}

	async rememberIn(paths: string[]): Promise<void> {
		const pace = pacer();
		for (const path of paths) {
			this.maskedValuesOf(path);
			await pace();
		}
	}

	/** By the id of its mask, each secret that a file holds now or held when it was last looked at. */
	maskedValuesOf(path: string): Map<string, string> {
		const real = realPath(path);
		const values = this.origins.get(real) ?? new Map<string, string>();
		this.origins.set(real, values);
		const text = smallText(real, 1 << 23) ?? "";
		const shown = this.shownIn([path]);
		for (const extra of shown.length ? [[], shown] : [[]]) {
			for (const { start, end } of secretSpans(text, [...extra, ...this.known.values()])) {
				values.set(maskId(text.slice(start, end), this.key), text.slice(start, end));
			}
		}
		return values;
	}
}
