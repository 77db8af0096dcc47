import type { ImageContent } from "@earendil-works/pi-ai";
import type { SessionBoundaryDraft, SessionEntry } from "@earendil-works/pi-coding-agent";
import { FOLD_ENTRY, type FoldRecord } from "../../shared/records/fold.ts";
import { CHARS_PER_TOKEN } from "../../shared/summary/fit.ts";
import { Ledger } from "../../shared/summary/ledger.ts";
import { summarize, summaryBudget } from "../../shared/summary/summary.ts";
import { formatTokens } from "../../shared/text.ts";
import { REPORT_ENTRY, reportData } from "../../shared/ui/show.ts";
import { type Context, canFold, foldableTokens, hasRole, idOf, isFoldMessage, startsStep } from "./context.ts";
import { digest, type Surroundings } from "./digest.ts";
import { isFoldDue, type Policy } from "./policy.ts";

/** Pi's work at each turn grows with the entries since the last compaction, folded or not. */
const MOST_ENTRIES = 4000;
const ENTRIES_AFTER_COMPACTION = 400;

/** The pictures of the prompt being worked on stay in sight. */
function picturesOf(prompt: SessionEntry, kept: Context): ImageContent[] {
	if (prompt.type !== "message" || prompt.message.role !== "user") return [];
	const { content } = prompt.message;
	const isNewest = !kept.some(({ sourceEntry }) => hasRole(sourceEntry, "user"));
	return isNewest && Array.isArray(content) ? content.filter((block) => block.type === "image") : [];
}

const omit = (entries: Context): SessionBoundaryDraft[] =>
	entries.filter(canFold).map((entry) => ({ type: "context_edit", targetId: idOf(entry), replacement: null }));

/** The text takes a prompt's place, so that it comes before the steps that stay. No other extension's message is used. */
function replace(older: Context, kept: Context, text: string): SessionBoundaryDraft[] {
	const carrier = older.findLast(({ sourceEntry }) => hasRole(sourceEntry, "user") || isFoldMessage(sourceEntry));
	if (carrier) {
		const content = [{ type: "text" as const, text }, ...picturesOf(carrier.sourceEntry, kept)];
		const rest = older.filter((entry) => entry !== carrier);
		return [...omit(rest), { type: "context_edit", targetId: idOf(carrier), replacement: { content } }];
	}
	// With no prompt to use, the text goes last, and whatever opens the request on the user's side stays.
	const opener = older.find(({ messages }) => messages.some(({ role }) => role !== "system"));
	const rest = older.filter((entry) => entry !== opener || entry.sourceEntry.type !== "custom_message");
	return [...omit(rest), { type: "custom_message", customType: FOLD_ENTRY, content: text, display: false }];
}

/** A real compaction of all but the newest entries, which are left for the fold to build its working set from. */
function compactOldest(context: Context, policy: Policy, around: Surroundings) {
	const start = context
		.slice(0, -ENTRIES_AFTER_COMPACTION)
		.findLastIndex(({ sourceEntry }) => hasRole(sourceEntry, "assistant"));
	const rest = context.slice(Math.max(0, start));
	const summary = summarize(new Ledger(around.branch()), summaryBudget(policy.contextWindow), new Set(rest.map(idOf)));
	const firstKeptEntryId = rest[0]?.sourceEntry.id ?? null;
	return { rest, draft: { type: "compaction", summary, firstKeptEntryId } satisfies SessionBoundaryDraft };
}

/** The entries that fold all but the last few steps, or none when that would not pay yet. */
export async function fold(whole: Context, policy: Policy, around: Surroundings): Promise<SessionBoundaryDraft[]> {
	if (!whole.some(startsStep)) return [];
	const compaction = whole.length > MOST_ENTRIES ? compactOldest(whole, policy, around) : undefined;
	const context = compaction?.rest ?? whole;
	const { cut, text, summary } = await digest(context, policy, around);
	const kept = context.slice(cut);
	const [before, after] = [foldableTokens(whole), foldableTokens(kept) + Math.ceil(text.length / CHARS_PER_TOKEN)];
	if (!isFoldDue(whole, policy, after)) return [];
	const title = `Sieve folded earlier steps: ${formatTokens(before)} → ${formatTokens(after)} tokens`;
	return [
		...(compaction ? [compaction.draft] : []),
		...replace(context.slice(0, cut), kept, text),
		{ type: "custom", customType: FOLD_ENTRY, data: { version: 1, before, after, summary } satisfies FoldRecord },
		{ type: "custom", customType: REPORT_ENTRY, data: reportData({ title }) },
	];
}
