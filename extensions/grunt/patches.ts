// Work that was not merged. Each patch has its own copy of the bytes, so it outlives the checkpoints.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { repositoryKey } from "../shared/repository-key.ts";
import { storePath } from "../shared/store-path.ts";
import type { Store } from "../shared/tree/store.ts";
import { diffOf, type Work } from "./work.ts";

const Entry = z.object({ kind: z.enum(["file", "link"]), id: z.hash("sha1"), mode: z.number().optional() });
const Patch = z.object({
	version: z.literal(1),
	id: z.string(),
	task: z.string(),
	why: z.string(),
	at: z.number(),
	changes: z.array(z.object({ path: z.string(), before: Entry.optional(), after: Entry.optional() })),
});

export type Kept = z.infer<typeof Patch> & { folder: string; diffFile: string };

const shelf = (key: string) => storePath("grunt", "patches", key);

/** Returns the path of its diff. */
export async function keepPatch(
	store: Store,
	work: Work,
	about: { repository: string; id: string; task: string; why: string },
) {
	const { repository, ...names } = about;
	const { changes } = work;
	const folder = join(shelf(repository), about.id);
	const ids = new Set(changes.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat()));
	const [pack, diff] = await Promise.all([
		store.run(["pack-objects", "-q", "--stdout"], { input: `${[...ids].join("\n")}\n` }),
		diffOf(store, work, "--binary"),
	]);
	mkdirSync(folder, { recursive: true, mode: 0o700 });
	writeFileSync(join(folder, "files.pack"), pack, { flush: true });
	writeFileSync(join(folder, "changes.diff"), diff);
	// The patch exists from this write on.
	await writeFileAtomic(join(folder, "patch.json"), JSON.stringify({ version: 1, ...names, at: Date.now(), changes }));
	return join(folder, "changes.diff");
}

/** The oldest first. */
export function listPatches(cwd: string): Kept[] {
	const top = shelf(repositoryKey(cwd));
	const folders = (existsSync(top) ? readdirSync(top) : []).map((id) => join(top, id));
	const patches = folders.flatMap((folder) => {
		const file = join(folder, "patch.json");
		if (!existsSync(file)) return [];
		try {
			return { ...Patch.parse(JSON.parse(readFileSync(file, "utf8"))), folder, diffFile: join(folder, "changes.diff") };
		} catch (cause) {
			throw new Error(`${file} is damaged. Move its folder away; changes.diff in it has the work.`, { cause });
		}
	});
	return patches.sort((one, other) => one.at - other.at);
}

export async function unpackPatch(store: Store, { folder }: Kept): Promise<void> {
	await store.create();
	await store.run(["unpack-objects", "-q"], { input: readFileSync(join(folder, "files.pack")) });
}

export const dropPatch = ({ folder }: Kept): void => rmSync(folder, { recursive: true, force: true });
