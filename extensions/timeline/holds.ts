import { basename, dirname, join } from "node:path";
import { canonical, gitPath } from "../shared/paths.ts";
import { sameEntry } from "../shared/tree/modes.ts";
import { inTime } from "./history.ts";
import type { Prompt, Recorder } from "./recorder.ts";

/** Of these absolute paths, the files whose present bytes a checkpoint holds. It takes one if the last is too old. */
export async function holds(recorder: Recorder, paths: string[], prompt: Prompt | undefined): Promise<string[]> {
	const { host, tree } = recorder;
	const { hash } = await tree.snapshot();
	if (!hash) return [];
	const inTree = (path: string) => gitPath(tree.root, join(canonical(dirname(path)), basename(path)));
	const present = await tree.store.entries(hash);
	const held = paths.filter((path) => (present.get(inTree(path))?.kind ?? "skipped") !== "skipped");
	if (held.length === 0) return [];
	const last = inTime(host.ctx.sessionManager).at(-1)?.tree;
	const earlier =
		last === hash ? present : last && (await tree.store.has(last)) ? await tree.store.entries(last) : undefined;
	const newer = held.map(inTree).find((path) => !sameEntry(present.get(path), earlier?.get(path)));
	return !newer || (await recorder.take(`before a command that may delete ${newer}`, prompt)) ? held : [];
}
