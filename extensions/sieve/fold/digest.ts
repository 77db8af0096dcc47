import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { pacer } from "../../shared/pacer.ts";
import { PLAN_ENTRY } from "../../shared/records/plan.ts";
import { pairCalls, subjectOf } from "../../shared/summary/calls.ts";
import { CHARS_PER_TOKEN, defuse } from "../../shared/summary/fit.ts";
import { Ledger } from "../../shared/summary/ledger.ts";
import { summarize, summaryBudget } from "../../shared/summary/summary.ts";
import { count, oneLine, shorten } from "../../shared/text.ts";
import { KnownFiles } from "../working-set/follow.ts";
import { pick } from "../working-set/pick.ts";
import { workingSet } from "../working-set/working-set.ts";
import { type Context, canFold, foldableTokens, idOf, isFoldMessage, startsStep } from "./context.ts";
import type { Policy } from "./policy.ts";

const CALLS_LISTED = 8;
const HEADER =
	"[Not from the user: earlier steps were folded to save tokens, and sieve_recall brings back any of them. " +
	"Carry on with the work.]";

/** What a fold needs from outside the context. A replay has no files and no secrets to mask. */
export interface Surroundings {
	cwd: string;
	branch(): SessionEntry[];
	readFile?(path: string): Buffer | undefined;
	mask?(text: string): string;
}

interface Digest {
	/** The index from which entries stay. */
	cut: number;
	text: string;
	/** The tokens of the summary within the text. */
	summary: number;
}

/** Where the steps that stay begin: the newest whatever its size, and those before it that fit in `tokens`. */
function findCut(context: Context, tokens: number): number {
	let cut = context.findLastIndex(startsStep);
	let size = foldableTokens(context.slice(cut));
	for (const [index, entry] of [...context.slice(0, cut).entries()].reverse()) {
		size += foldableTokens([entry]);
		if (size > tokens || isFoldMessage(entry.sourceEntry)) break;
		if (startsStep(entry)) cut = index;
	}
	return cut;
}

/** Calls on files are left out: the working set and the summary tell of those. */
function lastCalls(folded: SessionEntry[]): string {
	const finishedBy = pairCalls();
	return folded
		.flatMap((entry) => {
			const call = entry.type === "message" ? finishedBy(entry.message).at(-1) : undefined;
			return call && !("path" in call.input) ? { handle: entry.id, ...call } : [];
		})
		.slice(-CALLS_LISTED)
		.map(
			(call) =>
				`${call.handle} ${call.name}${call.isError ? " (failed)" : ""} ${shorten(oneLine(subjectOf(call)), 100)}`,
		)
		.join("\n");
}

/** Chooses the steps that stay, and writes the text that stands in for those before. */
export async function digest(context: Context, policy: Policy, around: Surroundings): Promise<Digest> {
	const pace = pacer();
	const entries = context.map(({ sourceEntry }) => sourceEntry);
	const files = new KnownFiles(entries, around.cwd);
	await pace();
	const changed = files.keepCurrent(around.readFile);
	const stepsFrom = (index: number) => context.slice(index).filter(startsStep).length;
	async function filesAt(index: number) {
		await pace();
		const picked = pick(files, policy.workingSet, stepsFrom(index));
		await pace();
		return workingSet(files, picked);
	}
	const latestCut = findCut(context, policy.tail);
	const filesAtLatest = await filesAt(latestCut);
	// Work that is not on files, such as searches and queries, keeps more steps in the room that files leave.
	const spare = policy.workingSet - filesAtLatest.length / CHARS_PER_TOKEN;
	const cut = findCut(context, policy.tail + Math.max(0, spare));
	const shown = cut === latestCut ? filesAtLatest : await filesAt(cut);
	await pace();

	const staying = context.filter((entry, index) => index >= cut || (entry.messages.length > 0 && !canFold(entry)));
	// A compaction's own summary stays in the context, so this one takes up where that ends. But not every
	// such summary has the plan.
	const plan = around.branch().findLast((entry) => entry.type === "custom" && entry.customType === PLAN_ENTRY);
	const ledger = new Ledger([...(plan ? [plan] : []), ...entries.filter(({ type }) => type !== "compaction")]);
	const summary = summarize(ledger, summaryBudget(policy.contextWindow), new Set(staying.map(idOf)));
	const calls = lastCalls(entries.slice(0, cut));
	const parts = [
		HEADER,
		shown &&
			`## Working set\nFile text as of this fold, which came after the ${count(stepsFrom(cut), "step")} that stayed. ` +
				`It needs no new read.\n${around.mask?.(shown) ?? shown}`,
		changed.length > 0 && `## Changed since you saw them: read before editing\n${changed.join("\n")}`,
		summary,
		calls && `## Last folded calls, by handle\n${defuse(calls)}`,
	];
	return { cut, text: parts.filter(Boolean).join("\n\n"), summary: Math.ceil(summary.length / CHARS_PER_TOKEN) };
}
