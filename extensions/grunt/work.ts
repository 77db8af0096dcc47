// What a worker changed.
import { count } from "../shared/text.ts";
import { decodeRecords } from "../shared/tree/names.ts";
import { type Store, WITHOUT_MODES } from "../shared/tree/store.ts";
import type { Change } from "../shared/tree/types.ts";

const MOST_LISTED = 30;

export interface Work {
	base: string;
	tree: string;
	changes: Change[];
	/** New files that a tree cannot hold: secret, or very large. */
	unstored: string[];
}

export async function workBetween(store: Store, base: string, tree: string): Promise<Work> {
	const all = await store.changes(base, tree);
	const unstored = all.flatMap(({ path, after }) => (after?.kind === "skipped" ? path : []));
	const changes = all.filter(({ before, after }) => before?.kind !== "skipped" && after?.kind !== "skipped");
	return { base, tree, changes, unstored };
}

export const diffOf = (store: Store, { base, tree }: Work, ...format: string[]): Promise<Buffer> =>
	store.run(["diff-tree", "-r", "--ignore-submodules", ...format, base, tree, ...WITHOUT_MODES]);

/** The total, such as "2 files, +10 −3", and a line for each file. */
export async function measureWork(store: Store, work: Work): Promise<{ total: string; files: string[] }> {
	const sizes = new Map<string, string>();
	let [added, removed] = [0, 0];
	for (const record of decodeRecords(await diffOf(store, work, "--numstat", "-z"))) {
		const [plus, minus, ...path] = record.split("\t");
		sizes.set(path.join("\t"), plus === "-" ? "binary" : `+${plus} −${minus}`);
		added += Number(plus) || 0;
		removed += Number(minus) || 0;
	}
	const files = work.changes.slice(0, MOST_LISTED).map(({ path, before, after }) => {
		const size = before?.id === after?.id ? undefined : sizes.get(path);
		return `${before ? (after ? "M" : "D") : "A"} ${path} ${size ?? "permissions"}`;
	});
	if (work.changes.length > MOST_LISTED) files.push(`and ${work.changes.length - MOST_LISTED} more`);
	return { total: `${count(work.changes.length, "file")}, +${added} −${removed}`, files };
}
