// `write`, `edit` and `apply_patch`: the same rules on paths as the shell has, and the diff that a card shows.
import { generateDiffString } from "@earendil-works/pi-coding-agent";
import type { FileChange } from "../shared/file-changes.ts";
import type { Edit } from "../shared/numbered.ts";
import type { Block } from "../shared/ui/views.ts";
import type { Act } from "./gate.ts";
import { type Place, shortPath, smallText } from "./paths/place.ts";
import { type Access, pathFindings } from "./paths/rules.ts";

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

export function fileAct(
	{ toolName, input }: { toolName: string; input: Record<string, unknown> },
	changes: FileChange[],
	place: Place,
	mask: (text: string) => string,
): Act {
	const accesses = changes.flatMap(accessesOf);
	const text = `${toolName} ${accesses.map(({ path }) => shortPath(path, place)).join(", ")}`;
	const show = (): Block[] => [
		{ kind: "code", text },
		{ kind: "diff", text: diffOf(input, mask(smallText(changes[0]?.path ?? "") ?? "")) },
	];
	const findings = accesses.flatMap((access) => pathFindings(access, place.cwd, place));
	return { text, show, findings, reviewed: true };
}
