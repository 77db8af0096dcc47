import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { load } from "../shared/capability.ts";
import type { Description } from "../shared/contract/core.ts";
import { count, formatCost, formatTokens } from "../shared/text.ts";
import type { Block, Report } from "../shared/ui/views.ts";
import { foldableTokens } from "./fold/context.ts";
import { policyFor } from "./fold/policy.ts";
import { type Mode, SETTINGS, type SieveSettings } from "./settings.ts";

export const MODES: Record<Mode, string> = {
	on: "on: it folds old steps when that pays, and trims logs",
	observe: "observing: it changes nothing, and estimates what it would save",
	off: "off: nothing more is folded or trimmed",
};

export const describeSieve = (settings: () => Promise<SieveSettings>): Description => ({
	about: "Folds old context to cut the bill",
	settings: SETTINGS,
	async health() {
		const { "sieve.mode": mode, "sieve.keepTokens": keepTokens } = await (await settings()).get();
		return [{ state: "ok", text: `${mode}, keeps ${formatTokens(keepTokens)} tokens of files` }];
	},
});

/** The branch replayed with and without the folds that it had or, when observing, would have had. */
async function savingText(ctx: ExtensionContext, settings: SieveSettings): Promise<string> {
	const { "sieve.mode": mode, "sieve.keepTokens": keepTokens } = await settings.get();
	const { replay } = await load(() => import("./savings/replay.ts"));
	const [branch, policy] = [ctx.sessionManager.getBranch(), policyFor(ctx.model, keepTokens)];
	const observing = mode === "observe";
	const { usd, folds } = await replay(branch, ctx.cwd, policy, observing ? "sieve" : "recorded");
	if (folds === 0) return observing ? "Nothing would have been folded yet" : "Nothing has been folded yet";
	const without = await replay(branch, ctx.cwd, policy, observing ? "bare" : "unfolded");
	if (usd >= without.usd) return `${count(folds, "fold")}, and no saving yet`;
	const share = `${Math.round(100 * (1 - usd / without.usd))}% of the input bill`;
	const amount = policy.prices.listed ? `${formatCost(without.usd - usd)}, ${share}` : share;
	return `${count(folds, "fold")} ${observing ? "would have saved" : "saved"} about ${amount}`;
}

export async function savingBlocks(ctx: ExtensionContext, settings: SieveSettings): Promise<Block[]> {
	return [{ kind: "fields", rows: [{ label: "Sieve", value: await savingText(ctx, settings) }] }];
}

export async function statusReport(ctx: ExtensionContext, settings: SieveSettings): Promise<Report> {
	const { "sieve.mode": mode, "sieve.keepTokens": keepTokens } = await settings.get();
	const { prices, workingSet, shortSession } = policyFor(ctx.model, keepTokens);
	const size = foldableTokens(ctx.sessionManager.buildSessionProjection().entries);
	const rows = [
		{ label: "Saving", value: await savingText(ctx, settings) },
		{ label: "Context", value: `${formatTokens(size)} tokens; no first fold below ${formatTokens(shortSession)}` },
		{ label: "A fold keeps", value: `${formatTokens(workingSet)} tokens of files (sieve.keepTokens)` },
		{
			label: "Prices",
			value: prices.listed
				? `$${prices.write} new, $${prices.reread} reread, per million tokens`
				: "none listed, so a typical cache is assumed",
		},
	];
	return { title: `Sieve is ${MODES[mode]}`, blocks: [{ kind: "fields", rows }] };
}
