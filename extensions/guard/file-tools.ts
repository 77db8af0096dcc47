// `write`, `edit` and `apply_patch`: the same rules on paths as the shell has, and the diff that a card shows.
import { generateDiffString } from "@earendil-works/pi-coding-agent";
import type { FileChange } from "../shared/file-changes.ts";
import type { Edit } from "../shared/numbered.ts";
import { isWithin } from "../shared/paths.ts";
import type { Block } from "../shared/ui/views.ts";
import { finding } from "./findings.ts";
import type { Act } from "./gate.ts";
import type { Guard } from "./guard.ts";
import { type Place, realPath, shortPath, smallText } from "./paths/place.ts";
import { type Access, pathFindings } from "./paths/rules.ts";
import { configuredPaths } from "./sandbox/repository.ts";

function accessesOf(change: FileChange): Access[] {
	if (change.kind === "move") return [change.path, change.to].map((path) => ({ kind: "write", path }));
	return [{ kind: change.kind === "delete" ? "delete" : "write", path: change.path }];
}

function editDiff({ start, end = start, after, oldText, newText }: Edit, lines: string[]): string {
	const signed = (sign: string, text: string[]) => text.map((line) => sign + line);
	const removed = oldText?.split("\n") ?? (start === undefined ? [] : lines.slice(start - 1, end));
	const where = start === undefined ? (after === undefined ? "" : `after line ${after}`) : `line ${start}`;
	return [`@@ ${where}`, ...signed("-", removed), ...signed("+", newText ? newText.split("\n") : [])].join("\n");
}

function diffOf({ patch, content, edits }: Record<string, unknown>, before: string): string {
	if (typeof patch === "string") return patch;
	if (typeof content === "string") return generateDiffString(before, content).diff;
	return Array.isArray(edits) ? edits.map((edit) => editDiff(edit, before.split(/\r?\n/))).join("\n") : "";
}

export async function fileAct(
	{ sandbox, secrets }: Guard,
	{ toolName, input }: { toolName: string; input: Record<string, unknown> },
	changes: FileChange[],
	place: Place,
): Promise<Act> {
	const accesses = changes.flatMap(accessesOf);
	const text = `${toolName} ${accesses.map(({ path }) => shortPath(path, place)).join(", ")}`;
	const first = changes[0]?.path ?? "";
	const show = (): Block[] => [
		{ kind: "code", text },
		{ kind: "diff", text: diffOf(input, secrets.maskerFor([first])(smallText(first) ?? "")) },
	];
	const hooks = configuredPaths(place, await (await sandbox()).gitConfig(place));
	const findings = accesses.flatMap((access) => {
		const found = pathFindings(access, place.cwd, place);
		const subject = realPath(access.path);
		const isHook =
			hooks.some((path) => isWithin(subject, path)) && !found.some(({ category }) => category === "extensions");
		return isHook ? [...found, { ...finding("extensions", "git-hook"), subject }] : found;
	});
	return { text, show, findings, reviewed: true };
}
