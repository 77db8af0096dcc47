import { count, formatAge, shorten } from "../shared/text.ts";
import type { Change, Extent } from "../shared/tree/types.ts";
import type { Block, ListItem, Tone } from "../shared/ui/views.ts";
import { type Checkpoint, type Row, verifiedTrees } from "./history.ts";
import type { Recorder } from "./recorder.ts";
import { EXPIRED, type Restore } from "./restore.ts";

const MOST_PATHS = 500;
/** A larger diff is not worked out: its files are listed. */
const LARGEST_DIFF_LINES = 50_000;

const FILE_HEADER = /^diff --git a\/(.*) b\/\1\n(?:(new|deleted) file mode.*\n)?index .*\n--- .*\n\+\+\+ .*$/gm;

export const quoted = (label: string): string => (label ? `“${shorten(label, 60)}”` : "a run with no prompt");

export function titleOf({ kind, label }: Checkpoint): string {
	const side = kind === "prompt" || kind === "aside" ? "before" : "after";
	return kind === "asked" ? label : `${side} ${kind === "prompt" || kind === "result" ? quoted(label) : label}`;
}

const extentText = ({ files, added, removed }: Extent) =>
	files ? `${count(files, "file")} +${added} −${removed}` : "";

/** For each row: when it was, what changed, and whether the checks passed. */
export async function factsOf({ host, tree: { store } }: Recorder, rows: Row[]): Promise<string[][]> {
	const stored = await store.sizes(rows.flatMap(({ from, tree }) => [from, tree]));
	const whole = rows.filter(({ from, tree }) => stored.has(from) && stored.has(tree));
	const extents = await store.measure(whole.map(({ from, tree }) => [from, tree]));
	const texts = new Map(extents.map((extent, index) => [whole[index], extentText(extent)]));
	const verified = verifiedTrees(host.ctx.sessionManager);
	return rows.map((row) => [
		formatAge(row.at),
		stored.has(row.tree) ? (texts.get(row) ?? "") : "expired",
		verified.has(row.tree) ? "✓ verified" : "",
	]);
}

function pathList(items: ListItem[]): Block[] {
	if (items.length === 0) return [];
	const rest =
		items.length > MOST_PATHS ? [{ label: "…", text: `and ${count(items.length - MOST_PATHS, "more file")}` }] : [];
	return [{ kind: "list", items: [...items.slice(0, MOST_PATHS), ...rest] }];
}

// A name can hold a line break, with which it could pass for two.
const shown = (path: string) => (/[\p{Cc}\p{Cs}]/u.test(path) ? JSON.stringify(path) : path);

const changeItem = ({ path, before, after }: Change): ListItem => ({
	label: !before ? "+" : after ? "~" : "−",
	text: shown(path),
	note: !before ? "create" : !after ? "delete" : before.id === after.id ? "permissions" : undefined,
});

/** What a row changed, in at most `mostLines` lines. */
export async function diffBlocks(recorder: Recorder, { from, tree }: Row, mostLines: number): Promise<Block[]> {
	const { store } = recorder.tree;
	const quiet = (text: string): Block => ({ kind: "text", tone: "muted", text });
	if (!(await store.has(tree))) return [quiet(EXPIRED)];
	if (from === tree || !(await store.has(from))) return [quiet("There is no earlier state to compare this one with.")];
	const [{ added = 0, removed = 0 } = {}] = await store.measure([[from, tree]]);
	const diff = added + removed > LARGEST_DIFF_LINES ? "" : await store.diff(from, tree);
	if (!diff) return pathList((await store.changes(from, tree)).map(changeItem));
	const mask = (await recorder.host.bus.ask("guard.masker")) ?? String;
	const heading = (_: string, path: string, state?: string) => `\n${path}${state ? ` (${state})` : ""}`;
	const lines = mask(diff.replace(FILE_HEADER, heading)).trimStart().split("\n");
	const text = lines
		.slice(0, mostLines)
		.map((line) => shorten(line, 500))
		.join("\n");
	const rest = lines.length > mostLines ? [quiet(`… and ${count(lines.length - mostLines, "more line")}`)] : [];
	return [{ kind: "diff", text }, ...rest];
}

const section = (text: string, items: ListItem[], tone?: Tone): Block[] =>
	items.length > 0 ? [{ kind: "text", text, tone }, ...pathList(items)] : [];

export const leftBlocks = ({ left }: Restore): Block[] =>
	section(
		"Left alone:",
		left.map(({ path, reason }) => ({ label: "=", text: shown(path), note: reason })),
	);

/** The body of the card that comes before any file is written. */
export function restoreBlocks(restore: Restore): Block[] {
	const { ready, byOthers } = restore;
	const sorted = ready.toSorted((one, other) => (one.path < other.path ? -1 : 1));
	const others = sorted.filter(({ path }) => byOthers.has(path)).map(changeItem);
	const own = sorted.filter(({ path }) => !byOthers.has(path)).map(changeItem);
	return [
		...section("Changed by you or another program since, and will be replaced:", others, "warning"),
		...section("Will change:", own),
		...leftBlocks(restore),
		{
			kind: "text",
			tone: "muted",
			text: ready.length > 0 ? "/timeline redo takes this back." : "No file will change.",
		},
	];
}
