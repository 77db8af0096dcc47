// A mount can protect only what exists, and Git must be able to edit its own configuration. So the paths that hold
// code and could not be locked are compared before and after a command.
import { createHash, randomUUID } from "node:crypto";
import { cpSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { generateDiffString } from "@earendil-works/pi-coding-agent";
import { git } from "../../shared/git.ts";
import { storePath } from "../../shared/paths.ts";
import { runsProgram } from "../commands/git.ts";
import { entryAt, type Place, realPath, shortPath } from "../paths/place.ts";
import { configEntries } from "./repository.ts";

/** A link has no mode, and its target for bytes. So has a file too large to keep, with its size and time. */
interface Version {
	bytes: Buffer;
	mode?: number;
}

const MAX_BYTES = 1 << 20;
const INERT_NAME = /^(node_modules|.*\.(sample|md))$/;
const INERT_IN_PI = /[\\/]\.pi[\\/](?!(extensions|settings\.json|mcp\.json)$)[^\\/]+$/;

function snapshot(paths: string[], into = new Map<string, Version>()): Map<string, Version> {
	for (const path of paths) {
		const entry = INERT_NAME.test(basename(path)) || INERT_IN_PI.test(path) ? undefined : entryAt(path);
		if (entry === "folder")
			snapshot(
				readdirSync(path).map((name) => join(path, name)),
				into,
			);
		else if (entry === "link") into.set(path, { bytes: Buffer.from(readlinkSync(path)) });
		else if (entry === "file") {
			const stats = lstatSync(path);
			const isKept = stats.isFile() && stats.size <= MAX_BYTES;
			into.set(
				path,
				isKept
					? { bytes: readFileSync(path), mode: stats.mode }
					: { bytes: Buffer.from(`${stats.size} ${stats.mtimeMs}`) },
			);
		}
	}
	return into;
}

const fingerprint = (path: string, { bytes }: Version) => createHash("sha256").update(path).update(bytes).digest("hex");

/** Adds what is at these paths now to the versions that need no question. */
export function remember(paths: string[], seen: Set<string>): void {
	for (const [path, version] of snapshot(paths)) seen.add(fingerprint(path, version));
}

async function programsIn(config: Version | undefined): Promise<string[]> {
	const listing = config
		? await git(storePath(), ["config", "--file", "-", "--list", "-z"], { input: config.bytes, accept: [128] })
		: "";
	return configEntries(listing).flatMap(([key, value]) => (runsProgram(key, value) ? `${key}=${value}` : []));
}

async function plantsCode(path: string, before: Version | undefined, after: Version): Promise<boolean> {
	if (!/^config(\.worktree)?$/.test(basename(path)) || after.mode === undefined) return true;
	const known = await programsIn(before);
	return (await programsIn(after)).some((entry) => !known.includes(entry));
}

export class Watch {
	private readonly paths: string[];
	private readonly seen: Set<string>;
	private readonly before: Map<string, Version>;

	/** `seen` holds the fingerprints of versions that need no question. */
	constructor(paths: string[], seen: Set<string>) {
		this.paths = paths;
		this.seen = seen;
		this.before = this.look();
		for (const [path, version] of this.before) seen.add(fingerprint(path, version));
	}

	/** Nothing is followed through a folder that has become a link, since undoing it could then reach anywhere. */
	private look(): Map<string, Version> {
		return snapshot(this.paths.filter((path) => realPath(dirname(path)) === dirname(path)));
	}

	/** Asks whether to keep what has been planted. If not, sets it aside and says so. */
	async settle(keep: (names: string, diff: string) => Promise<boolean>, place: Place): Promise<string | undefined> {
		const { before } = this;
		const planted: [string, Version][] = [];
		for (const [path, version] of this.look()) {
			const isNew = !this.seen.has(fingerprint(path, version));
			if (isNew && (await plantsCode(path, before.get(path), version))) planted.push([path, version]);
		}
		if (planted.length === 0) return undefined;
		const names = planted.map(([path]) => shortPath(path, place)).join(", ");
		const diffs = planted.map(
			([path, { bytes }]) => generateDiffString(String(before.get(path)?.bytes ?? ""), String(bytes)).diff,
		);
		if (await keep(names, diffs.join("\n"))) {
			for (const [path, version] of planted) this.seen.add(fingerprint(path, version));
			return undefined;
		}
		const aside = storePath("guard", "set-aside", randomUUID().slice(0, 8));
		mkdirSync(aside, { recursive: true, mode: 0o700 });
		for (const [index, [path]] of planted.entries()) {
			if (!entryAt(path) || realPath(dirname(path)) !== dirname(path)) continue;
			cpSync(path, join(aside, `${index + 1}-${basename(path)}`), { verbatimSymlinks: true });
			rmSync(path);
			const earlier = before.get(path);
			if (earlier?.mode) writeFileSync(path, earlier.bytes, { mode: earlier.mode, flag: "wx" });
		}
		return `[Guard undid the change to ${names}: code there runs unconfined, so it needs the user's approval. A copy is in ${aside}.]`;
	}
}
