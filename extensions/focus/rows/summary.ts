// What a tool call's one line says.
import { isAbsolute } from "node:path";
import { shortPath } from "../../shared/file-changes.ts";
import { clean, count, oneLine, textOf } from "../../shared/text.ts";
import type { RowDetails } from "../../shared/ui/views.ts";

export type Arguments = Record<string, unknown>;

export interface Outcome {
	content: { type: string; text?: string }[];
	details?: RowDetails;
}

const LONGEST = 400;
const SUBJECTS = [
	"action",
	"command",
	"query",
	"pattern",
	"task",
	"request",
	"question",
	"goal",
	"sql",
	"url",
	"ref",
	"path",
];

const text = (value: unknown) => (typeof value === "string" ? value : "");

const nearPath = (path: string, cwd: string) => (isAbsolute(path) ? shortPath(path, cwd) : path);

/** What the call is about. The arguments may be half-streamed, or not what the tool's schema asks for. */
export function subjectOf(args: Arguments, cwd: string): string {
	const patched = [...text(args.patch).matchAll(/^\*\*\* \w+ File: (.*)/gm)].map(([, path]) => path);
	const named = SUBJECTS.map((key) => (key === "path" ? nearPath(text(args.path), cwd) : text(args[key])));
	const parts = [...patched, ...named].filter(Boolean);
	const subject = parts.length ? parts.join(" ") : text(Object.values(args).find(text));
	return oneLine(subject.slice(0, LONGEST)) + (typeof args.offset === "number" ? `:${args.offset}` : "");
}

export const outputLines = (outcome: Outcome): string[] => clean(textOf(outcome.content)).trimEnd().split("\n");

/** How it went, or while it runs, the last thing it said. */
export function noteOf(name: string, args: Arguments, outcome: Outcome, state: "running" | "failed" | "done"): string {
	const { summary, diff } = outcome.details ?? {};
	if (typeof summary === "string") return oneLine(summary.slice(0, LONGEST));
	const lines = outputLines(outcome);
	// A shell's exit code comes last; other tools lead with the cause.
	const telling = state === "running" || name === "bash" || name === "powershell" ? lines.at(-1) : lines[0];
	if (state !== "done") return oneLine(telling?.slice(0, LONGEST) ?? "").replace("Command exited with code", "exit");
	if (typeof diff === "string") return `+${diff.match(/^\+/gm)?.length ?? 0} −${diff.match(/^-/gm)?.length ?? 0}`;
	if (outcome.content.some(({ type }) => type === "image")) return "image";
	if (name === "write") return count(text(args.content).trimEnd().split("\n").length, "line");
	return lines.length === 1 && name !== "read"
		? oneLine(lines[0]?.slice(0, LONGEST) ?? "")
		: count(lines.length, "line");
}
