// A mount can protect only what exists, and Git must be able to edit its own configuration. So the paths that hold
// code and could not be locked are compared before and after a command.
import { createHash, randomUUID } from "node:crypto";
import { cpSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { generateDiffString } from "@earendil-works/pi-coding-agent";
import { git } from "../../shared/git.ts";
import { storePath } from "../../shared/store-path.ts";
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

/** By its fingerprint, the time from which each version of a file needs no question. */
export type Seen = Map<string, number>;

/** What is at these paths now has been approved, whichever command finds it. */
export function remember(paths: string[], seen: Seen): void {
	for (const [path, version] of snapshot(paths)) seen.set(fingerprint(path, version), 0);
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

export interface Watch {
	paths: string[];
	before: Map<string, Version>;
	since: number;
}

/** Nothing is followed through a folder that has become a link, since undoing it could then reach anywhere. */
const isDirect = (path: string) => realPath(dirname(path)) === dirname(path);

/** What is there already needs no question from now on. A job that began earlier still answers for it. */
export function startWatch(paths: string[], seen: Seen): Watch {
	const watch = { paths, before: snapshot(paths.filter(isDirect)), since: performance.now() };
	for (const [path, version] of watch.before) {
		const id = fingerprint(path, version);
		if (!seen.has(id)) seen.set(id, watch.since);
	}
	return watch;
}

/** Puts back what was there before, and returns the folder that holds copies of what it took away. */
function setAside(paths: string[], before: Watch["before"]): string {
	const aside = storePath("guard", "set-aside", randomUUID().slice(0, 8));
	mkdirSync(aside, { recursive: true, mode: 0o700 });
	for (const [index, path] of paths.entries()) {
		if (!entryAt(path) || !isDirect(path)) continue;
		cpSync(path, join(aside, `${index + 1}-${basename(path)}`), { verbatimSymlinks: true });
		rmSync(path);
		const earlier = before.get(path);
		if (earlier?.mode) writeFileSync(path, earlier.bytes, { mode: earlier.mode, flag: "wx" });
	}
	return aside;
}

/** Asks whether to keep what has been planted. If not, sets it aside and says so. */
export async function settle(
	{ paths, before, since }: Watch,
	seen: Seen,
	place: Place,
	keep: (names: string, diff: string) => Promise<boolean>,
): Promise<string | undefined> {
	const planted = new Map<string, Version>();
	for (const [path, version] of snapshot(paths.filter(isDirect))) {
		const earlier = before.get(path);
		const isKnown = earlier?.bytes.equals(version.bytes) || (seen.get(fingerprint(path, version)) ?? Infinity) <= since;
		if (!isKnown && (await plantsCode(path, earlier, version))) planted.set(path, version);
	}
	if (planted.size === 0) return undefined;
	const names = [...planted.keys()].map((path) => shortPath(path, place)).join(", ");
	const diffs = [...planted].map(
		([path, { bytes }]) => generateDiffString(String(before.get(path)?.bytes ?? ""), String(bytes)).diff,
	);
	if (await keep(names, diffs.join("\n"))) {
		for (const [path, version] of planted) seen.set(fingerprint(path, version), 0);
		return undefined;
	}
	const aside = setAside([...planted.keys()], before);
	return `[Guard undid the change to ${names}: code there runs unconfined, so it needs the user's approval. A copy is in ${aside}.]`;
}
