import {
	convertToLlm,
	DEFAULT_COMPACTION_SETTINGS,
	findCutPoint,
	type SessionEntry,
	serializeConversation,
} from "@earendil-works/pi-coding-agent";
import { pacer } from "../../shared/pacer.ts";
import { CHARS_PER_TOKEN } from "../../shared/summary/fit.ts";
import { foldRecordOf, isFoldMessage } from "../fold/context.ts";
import { fold } from "../fold/fold.ts";
import { isFoldDue, type Policy } from "../fold/policy.ts";
import { ReplayContext } from "./replay-context.ts";
import { Sight, shows } from "./sight.ts";

/** Pi's system prompt and tools, and the most that Pylon adds to them. */
const PI_PROMPT_TOKENS = 1400;
const PYLON_PROMPT_TOKENS = 1200;
const PI_SUMMARY_TOKENS = 2000;
/** What an edit costs beyond an extra request when its text has to be read again. */
const REREAD_TOKENS = 3000;

const isOfFold = (entry: SessionEntry) => entry.type === "context_edit" || isFoldMessage(entry) || foldRecordOf(entry);
const shapesContext = (entry: SessionEntry) => entry.type === "compaction" || isOfFold(entry);

/** The ways to replay a branch, each with the recorded entries that it leaves out. */
const LEFT_OUT = {
	/** Pi without Pylon. */
	bare: shapesContext,
	/** Pylon, with the policy deciding anew. */
	sieve: shapesContext,
	/** The session as it went, without its folds and with them. */
	unfolded: isOfFold,
	recorded: () => false,
};
type Variant = keyof typeof LEFT_OUT;

export interface Bill {
	usd: number;
	requests: number;
	folds: number;
	edits: number;
	editsInSight: number;
}

/** Compacts as Pi does when the window is full, and returns the input tokens of its summary request. */
function compactLikePi(context: ReplayContext): number {
	const live = context.entries.filter(({ messages }) => messages.length > 0);
	const sources = live.map(({ sourceEntry }) => sourceEntry);
	const cut = findCutPoint(
		sources,
		0,
		sources.length,
		DEFAULT_COMPACTION_SETTINGS.keepRecentTokens,
	).firstKeptEntryIndex;
	const request = serializeConversation(convertToLlm(live.slice(0, cut).flatMap(({ messages }) => messages)));
	const summary = " ".repeat(PI_SUMMARY_TOKENS * CHARS_PER_TOKEN);
	context.commit([{ type: "compaction", summary, firstKeptEntryId: sources[cut]?.id ?? null }]);
	return request.length / CHARS_PER_TOKEN;
}

/** The input bill of a recorded branch under a prefix cache that never expires. It calls no model and runs nothing. */
export async function replay(branch: SessionEntry[], cwd: string, policy: Policy, variant: Variant): Promise<Bill> {
	const { prices, contextWindow } = policy;
	const fixed = PI_PROMPT_TOKENS + (variant === "bare" ? 0 : PYLON_PROMPT_TOKENS);
	const [context, sight] = [new ReplayContext(), new Sight()];
	const bill: Bill = { usd: 0, requests: 0, folds: 0, edits: 0, editsInSight: 0 };
	const charge = (tokens: number, price: number) => {
		bill.usd += (tokens * price) / 1e6;
	};

	async function request(edits: string[][]): Promise<void> {
		if (variant === "sieve" && isFoldDue(context.entries, policy)) {
			context.commit(await fold(context.entries, policy, { cwd, branch: () => context.branch }));
		}
		if (variant !== "recorded" && fixed + context.tokens > contextWindow - DEFAULT_COMPACTION_SETTINGS.reserveTokens) {
			charge(compactLikePi(context), prices.input);
			charge(PI_SUMMARY_TOKENS, prices.output);
		}
		const cached = bill.requests++ ? fixed + context.cached : 0;
		charge(cached, prices.reread);
		charge(fixed + context.tokens - cached, prices.write);
		context.cached = context.tokens;
		for (const lines of edits) {
			bill.edits++;
			if (shows(context.entries, lines)) bill.editsInSight++;
			else {
				charge(fixed + context.tokens, prices.reread);
				charge(REREAD_TOKENS, prices.write);
			}
		}
	}

	const pace = pacer();
	for (const entry of branch) {
		if (LEFT_OUT[variant](entry)) continue;
		if (entry.type === "message") {
			if (entry.message.role === "assistant") await request(sight.editsOf(entry.message));
			await pace();
			sight.note(entry.message);
		}
		context.append(entry);
		await pace();
	}
	bill.folds = context.branch.filter(foldRecordOf).length;
	return bill;
}
