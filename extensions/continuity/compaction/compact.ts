import type { CompactionResult, ExtensionContext, SessionBeforeCompactEvent } from "@earendil-works/pi-coding-agent";
import { type Host, load } from "../../shared/capability.ts";
import { type Additions, Ledger } from "../../shared/summary/ledger.ts";
import { summarize, summaryBudget } from "../../shared/summary/summary.ts";
import { messageOf } from "../../shared/text.ts";
import { report } from "../../shared/ui/show.ts";
import type { Review } from "./reviewer.ts";

/** Answers `session_before_compact`. If it throws, Pi shows the error and writes a summary of its own. */
export async function compact(
	host: Host,
	{ branchEntries, preparation, customInstructions, signal }: SessionBeforeCompactEvent,
	ctx: ExtensionContext,
	reviewer: string | undefined,
): Promise<{ compaction: CompactionResult<Additions> }> {
	const { firstKeptEntryId, tokensBefore } = preparation;
	const cut = branchEntries.findIndex(({ id }) => id === firstKeptEntryId);
	const kept = new Set(branchEntries.slice(cut).map(({ id }) => id));
	// What a fold took out of the context does not come back by lying after the cut.
	for (const entry of branchEntries.slice(cut)) if (entry.type === "context_edit") kept.delete(entry.targetId);
	const details: Additions = { version: 1, instructions: customInstructions?.trim() || undefined, quotes: [] };
	const ledger = new Ledger(branchEntries);
	ledger.additions.push(details);
	const summary = () => summarize(ledger, summaryBudget(ctx.model?.contextWindow), kept);

	let review: Review = { quotes: [] };
	if (reviewer) {
		const request = { reviewer, entries: branchEntries.slice(0, cut), summary: summary(), signal };
		review = await (await load(() => import("./reviewer.ts")))
			.review(ctx.modelRegistry, request)
			.catch((error) => ({ quotes: [], problem: messageOf(error) }));
	}
	if (review.problem && !signal.aborted) {
		await report(host, { title: `Compacted without the reviewer: ${review.problem}`, tone: "warning" });
	}
	details.quotes = review.quotes;
	return { compaction: { summary: summary(), firstKeptEntryId, tokensBefore, details, usage: review.usage } };
}
