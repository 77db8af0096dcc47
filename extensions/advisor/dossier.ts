// What Advisor is shown: whole records, as many as fit.
import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import type { Host } from "../shared/capability.ts";
import { numberLine } from "../shared/numbered.ts";
import { planText, todosText } from "../shared/records/plan.ts";
import { conversation } from "../shared/summary/conversation.ts";
import { defuse } from "../shared/summary/fit.ts";
import { Ledger } from "../shared/summary/ledger.ts";
import { oneLine, shorten, textOf } from "../shared/text.ts";

const MOST_FILES = 30;
const RANGE = /^(.+?)(?:[:#]L?(\d+)(?:\s*[-–:]\s*L?(\d+))?)?$/;
/** How Pi's `read` says that the file goes on. */
const MORE = /\n\n\[(Showing lines|\d+ more lines)[^\n]*\]$/;

export type Exhibit = { name: string; text: string } | { name: string; problem: string };

const tagged = (tag: string, text: string, attribute = "") => `<${tag}${attribute}>\n${defuse(text)}\n</${tag}>`;

/** The user's words, in at most `room` characters, then the plan and the state of the checks. */
export async function situation({ ctx, bus }: Host, room: number): Promise<Exhibit[]> {
	const { remarks, plan, verification } = new Ledger(ctx.sessionManager.getBranch());
	const words = remarks.filter(({ speaker }) => speaker === "user" || speaker === "picked" || speaker === "injected");
	const planned = [plan.plan && planText(plan.plan), todosText(plan.todos)].filter(Boolean).join("\n\n");
	// With no record there is nothing to say, and no need to wait for a look at the files.
	const state = verification && ((await bus.ask("verify.state")) ?? verification.state);
	const failures = (verification?.checks ?? []).flatMap(({ passed, command, failure = "" }) =>
		passed ? [] : `${command} failed:\n${failure}`,
	);
	return [
		{ name: "the user's request", text: conversation(words, Math.floor(room)) },
		{ name: "the plan", text: planned && tagged("plan", planned, ` phase="${plan.phase}"`) },
		{ name: "the checks", text: tagged("checks", [state ?? "none has run", ...failures].join("\n")) },
	].filter(({ text }) => text);
}

/** Reads through the parent's own `read`, so that Guard judges the path and masks the text. */
async function readRange(ctx: ExtensionToolContext, name: string): Promise<Exhibit> {
	const [, path = name, from, to = from] = RANGE.exec(name) ?? [];
	const [first = 1, last] = from ? [Number(from) || 1, Number(to) || 1].sort((one, other) => one - other) : [];
	const { result, isError } = await ctx.executeTool("read", {
		path,
		offset: first,
		...(last && { limit: last - first + 1 }),
	});
	const text = textOf(result.content);
	if (isError) return { name, problem: shorten(oneLine(text), 160) };
	if (result.content.some(({ type }) => type !== "text") || text.includes("\0")) return { name, problem: "not text" };
	if (result.details?.truncation?.truncated) return { name, problem: "too long: give a narrower range" };
	const lines = text.replace(MORE, "").trimEnd().split(/\r?\n/);
	const numbered = lines.map((line, index) => numberLine(first + index, line)).join("\n");
	return { name, text: tagged("file", numbered, ` path=${JSON.stringify(path)}`) };
}

export function readEvidence(ctx: ExtensionToolContext, evidence: string[]): Promise<Exhibit[]> {
	const names = [...new Set(evidence.map((name) => name.trim()))];
	if (names.length > MOST_FILES) throw new Error(`Give at most ${MOST_FILES} ranges as evidence, not ${names.length}.`);
	return Promise.all(names.map((name) => readRange(ctx, name)));
}

/** Takes the exhibits in order, each whole or not at all. */
export function pack(exhibits: Exhibit[], room: number): { text: string; leftOut: string[] } {
	const [taken, leftOut]: [string[], string[]] = [[], []];
	let left = room;
	for (const exhibit of exhibits) {
		if ("problem" in exhibit) leftOut.push(`${exhibit.name} (${exhibit.problem})`);
		else if (exhibit.text.length > left) leftOut.push(`${exhibit.name} (over the budget)`);
		else {
			taken.push(exhibit.text);
			left -= exhibit.text.length + 2;
		}
	}
	return { text: taken.join("\n\n"), leftOut };
}
