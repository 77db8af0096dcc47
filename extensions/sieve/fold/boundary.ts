import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { BoundaryResult, ExtensionContext, TurnEndEvent } from "@earendil-works/pi-coding-agent";
import { type Host, load } from "../../shared/capability.ts";
import { pause } from "../../shared/pacer.ts";
import { readIfSmall } from "../disk.ts";
import type { SieveSettings } from "../settings.ts";
import type { Context } from "./context.ts";
import { isFoldDue, type Policy, policyFor } from "./policy.ts";

/** The context once Pi has stored `message`, but for the new entry's id. */
export const extended = (context: Context, message: AgentMessage): Context => [
	...context,
	{ sourceEntry: { type: "message", id: "", parentId: null, timestamp: "", message }, messages: [message] },
];

/** The policy, if by its quick estimate a fold is due. */
export async function mayBeDue(
	settings: SieveSettings,
	context: Context,
	ctx: ExtensionContext,
): Promise<Policy | undefined> {
	const { "sieve.mode": mode, "sieve.keepTokens": keepTokens } = await settings.get();
	const policy = policyFor(ctx.model, keepTokens);
	return mode === "on" && isFoldDue(context, policy) ? policy : undefined;
}

/** Answers `turn_end`. It only adds entries, so the run goes on or ends as it would have. */
export async function foldIfDue(
	host: Host,
	settings: SieveSettings,
	{ outcome, entries, context: { contextEntries } }: TurnEndEvent,
	ctx: ExtensionContext,
): Promise<BoundaryResult | undefined> {
	// Pi copies the branch just before this and just after. With the loading and the fold, that would be one long stall.
	await pause();
	// After a failed turn Pi may take that turn back, and the one before it would then be the newest.
	if (outcome !== "completed" || entries.some(({ type }) => type === "compaction")) return undefined;
	const policy = await mayBeDue(settings, contextEntries, ctx);
	if (!policy) return undefined;
	const { fold } = await load(() => import("./fold.ts"));
	await pause();
	const drafts = await fold(contextEntries, policy, {
		cwd: ctx.cwd,
		branch: () => ctx.sessionManager.getBranch(),
		readFile: readIfSmall,
		mask: await host.bus.ask("guard.masker"),
	});
	await pause();
	return drafts.length ? { entries: [...entries, ...drafts] } : undefined;
}
