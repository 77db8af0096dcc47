import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { nextTodo, type PlanState, planText, todosText } from "../records/plan.ts";
import type { Verification } from "../records/verification.ts";
import { oneLine, shorten } from "../text.ts";
import { type FinishedCall, subjectOf } from "./calls.ts";
import { conversation } from "./conversation.ts";
import { CHARS_PER_TOKEN, defuse, keepEnds, newestLines } from "./fit.ts";
import { Ledger } from "./ledger.ts";

const LEGEND =
	"Only <user> is what the user typed; <picked> is their choice among your options. <agent> and <aside> are your own earlier words, not checked facts. " +
	"<injected> and <notice> came from a skill, template, file or extension.";

const PHASES: Record<PlanState["phase"], string> = {
	none: "not approved",
	planning: "plan mode is on: nothing is approved, and nothing may be changed",
	proposed: "proposed, not approved: plan mode is on, and nothing may be changed",
	approved: "approved by the user, not complete",
	complete: "complete",
};

const CHECK_STATES: Record<Verification["state"], string> = {
	passed: "Passed when last run.",
	failed: "Failed when last run.",
	stale: "Stale: files changed after the checks ran.",
	unverified: "Files changed, and no check has run.",
	"no-checks": "The project declares no checks.",
};

/** The most tokens that a summary takes of a model's context window. */
export const summaryBudget = (contextWindow = 0): number => Math.round((contextWindow || 128_000) / 8);

function todoLines({ todos }: PlanState, room: number): string[] {
	const next = nextTodo(todos);
	return todos.length ? [keepEnds(todosText(todos), room), ...(next ? [`Next: ${shorten(next.text, 300)}`] : [])] : [];
}

function checkLines(verification: Verification | undefined, room: number): string[] {
	if (!verification) return [];
	const failed = verification.checks
		.filter(({ passed }) => !passed)
		.map(({ name, command, failure = "" }) => `- ${name} failed (${command})\n${failure}`.trimEnd());
	return [CHECK_STATES[verification.state], keepEnds(failed.join("\n"), room)];
}

const failureLine = (call: FinishedCall) =>
	`- ${call.name} ${shorten(oneLine(subjectOf(call)), 120)}: ${oneLine(keepEnds(call.output, 280))}`;

/** Everything but the conversation, in at most two thirds of `room`, and usually far less. */
function state(ledger: Ledger, room: number): string {
	const share = (part: number, most: number) => Math.floor(Math.min(room * part, most));
	const { plan, additions, changed } = ledger;
	const planned = plan.plan ? keepEnds(planText(plan.plan).replace(/^## /gm, "### "), share(0.2, 16_000)) : "";
	const instructions = [...new Set(additions.flatMap((added) => added.instructions ?? []))];
	const quotes = new Set(additions.flatMap((added) => added.quotes.map(({ source, text }) => `- ${source}: ${text}`)));
	const sections = {
		"Instructions given for compaction": newestLines(instructions, share(0.08, 8000), (text) =>
			keepEnds(text, share(0.06, 6000)),
		),
		"Exact quotations": newestLines([...quotes], share(0.08, 5000)),
		[`Plan (${PHASES[plan.phase]})`]: [plan.phase === "planning" ? planned || "No plan has been submitted." : planned],
		Todos: todoLines(plan, share(0.1, 8000)),
		Checks: checkLines(ledger.verification, share(0.05, 2400)),
		"Calls that failed and have not succeeded since": newestLines(
			[...ledger.failures.values()],
			share(0.05, 1200),
			failureLine,
		),
		"Files changed": newestLines([...changed], share(0.05, 3000)),
		"Files only read": newestLines(
			[...ledger.read].filter((path) => !changed.has(path)),
			share(0.03, 1200),
		),
		Commits: newestLines([...ledger.commits], share(0.03, 1000)),
	};
	return Object.entries(sections)
		.map(([title, lines]) => ({ title, body: lines.join("\n").trim() }))
		.flatMap(({ title, body }) => (body ? `## ${title}\n${defuse(body)}` : []))
		.join("\n\n");
}

/**
 * The summary of a branch, in at most `tokens`. The entries in `kept` stay in the context, so their words are not
 * repeated; the plan, checks and files are always those of the whole branch.
 */
export function summarize(ledger: Ledger, tokens: number, kept: ReadonlySet<string> = new Set()): string {
	const room = tokens * CHARS_PER_TOKEN;
	const facts = state(ledger, room);
	const remarks = ledger.remarks.filter(({ entryId }) => !kept.has(entryId));
	const heading = `## Conversation\n${LEGEND}\n`;
	const said = conversation(remarks, room - facts.length - heading.length - 100);
	return [said && heading + said, facts].filter(Boolean).join("\n\n");
}

/** Only what the user typed or picked on a branch, each in its tag, in at most `tokens`. */
export function userWords(branch: readonly SessionEntry[], tokens: number): string {
	const remarks = new Ledger(branch).remarks.filter(({ speaker }) => speaker === "user" || speaker === "picked");
	return conversation(remarks, tokens * CHARS_PER_TOKEN - 100);
}
