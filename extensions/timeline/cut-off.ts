// A Pi that is killed during a prompt takes no checkpoint after it. The next Pi to open the session does.
import { posix } from "node:path";
import { openDisk } from "../shared/tree/disk.ts";
import { onBranch } from "./history.ts";
import type { Recorder } from "./recorder.ts";

/** The last call may have gone on writing for a while after the session's last entry. */
const GRACE_MS = 60_000;

export async function closeCutOffPrompt(recorder: Recorder, lastEntry: { id: string; timestamp: string }) {
	const { host, tree } = recorder;
	const opening = onBranch(host.ctx.sessionManager).findLast(({ kind }) => kind !== "asked");
	if (opening?.kind !== "prompt") return;
	const { hash } = await tree.snapshot();
	if (!hash || !(await tree.store.has(opening.tree))) return;
	const [look, endedAt] = [openDisk(tree.root), Date.parse(lastEntry.timestamp) + GRACE_MS];
	const changed = (await tree.store.changes(opening.tree, hash)).map(({ path }) => path);
	if (changed.length === 0) return;
	const later = changed.filter((path) => ((look(path) ?? look(posix.dirname(path)))?.mtimeMs ?? 0) > endedAt);
	recorder.appendResult({ tree: hash, since: opening.tree, label: opening.label, later }, lastEntry.id);
}
