import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { z } from "zod";
import { isAlive } from "../process-alive.ts";
import { removeFolder } from "../remove-folder.ts";
import { DAY_MS } from "./keeper.ts";
import { Store, storesFolder } from "./store.ts";

export interface Limits {
	days: number;
	bytes: number;
}

/** Nothing this new is removed: a running Pi may not have noted it yet, or written its session file. */
const GRACE_MS = 60 * 60 * 1000;

const Kept = z.object({ version: z.literal(1), tree: z.hash("sha1"), at: z.number(), session: z.string().optional() });
type Kept = z.infer<typeof Kept>;

const inside = (folder: string) => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []);
const ageOf = (path: string, now: number) => now - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);

/** Scratch files are named after the process that made them. */
const isInUse = (path: string) => isAlive(Number.parseInt(basename(path), 10));

function readKept(file: string): Kept[] {
	// A line that a crash cut short does not match.
	const lines = readFileSync(file, "utf8").match(
		/\{"version":1,"tree":"\w+","at":\d+(,"session":"([^"\\\n]|\\.)*")?\}$/gm,
	);
	return (lines ?? []).map((line) => Kept.parse(JSON.parse(line)));
}

/** The trees that sessions still need, the newest first. The lists of the other sessions are removed. */
async function neededTrees(store: Store, { days }: Limits, now: number): Promise<string[]> {
	const needed: Kept[] = [];
	for (const file of inside(join(store.folder, "sessions"))) {
		const kept = readKept(file).filter(({ at, session }) => {
			if (!session) return now - at < DAY_MS;
			return now - at < (existsSync(session) ? days * DAY_MS : GRACE_MS);
		});
		if (kept.length === 0 && ageOf(file, now) > GRACE_MS) await rm(file, { force: true });
		needed.push(...kept);
	}
	const trees = [...new Set(needed.sort((one, other) => other.at - one.at).map(({ tree }) => tree))];
	const stored = await store.sizes(trees);
	return trees.filter((tree) => stored.has(tree));
}

async function diskUsage(store: Store, trees: string[]): Promise<number> {
	return Number(await store.text(["rev-list", "--objects", "--disk-usage", "--stdin"], { input: trees.join("\n") }));
}

async function tidyStore(store: Store, limits: Limits, now: number, graceMs = GRACE_MS): Promise<void> {
	const isIdle = ["", "sessions", "indexes"].every((name) => ageOf(join(store.folder, name), now) > GRACE_MS);
	let trees = await neededTrees(store, limits, now);
	if (trees.length === 0) {
		if (isIdle) await removeFolder(store.folder);
		return;
	}
	for (const index of inside(join(store.folder, "indexes"))) {
		if (ageOf(index, now) > DAY_MS && !isInUse(index)) await rm(index, { recursive: true, force: true });
	}
	while (trees.length > 1 && (await diskUsage(store, trees)) > limits.bytes) {
		trees = trees.slice(0, Math.floor(trees.length * 0.75));
	}
	const all = await store.text(["mktree"], { input: trees.map((tree) => `040000 tree ${tree}\t${tree}\n`).join("") });
	const before = await store.text(["rev-parse", "-q", "--verify", "refs/kept"], { accept: [1] });
	if (all === before && (await store.text(["count-objects"])).startsWith("0 ")) return;
	await store.run(["update-ref", "refs/kept", all]);
	const config = { "pack.threads": "1", "pack.windowMemory": "64m", "gc.writeCommitGraph": "false" };
	await store.run(["gc", "--quiet", `--prune=${new Date(now - graceMs).toISOString()}`], { config });
}

/** Tidies one store. If the caller's is the only capturer at work on it, even what is new can go: it says whether. */
export async function tidyNow(store: Store, limits: Limits): Promise<boolean> {
	const now = Date.now();
	const isAlone = inside(join(store.folder, "indexes")).filter(isInUse).length <= 1;
	await tidyStore(store, limits, now, isAlone ? 0 : GRACE_MS);
	return isAlone;
}

/** Removes, from every project's store, what is past the limits or belongs to a deleted Pi session. */
export async function tidyStores(limits: Limits, signal?: AbortSignal, now = Date.now()): Promise<void> {
	for (const entry of readdirSync(storesFolder(), { withFileTypes: true })) {
		if (entry.isDirectory()) await tidyStore(new Store(join(storesFolder(), entry.name), signal), limits, now);
	}
}
