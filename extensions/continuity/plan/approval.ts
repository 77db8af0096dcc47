import type { Host } from "../../shared/capability.ts";
import { type Plan, planText } from "../../shared/records/plan.ts";
import { messageOf } from "../../shared/text.ts";
import { type ToolResult, toolResult } from "../../shared/tool-result.ts";
import { ask, editText } from "../../shared/ui/ask.ts";
import { report } from "../../shared/ui/show.ts";
import { checkedPlan, parsePlan } from "./document.ts";
import type { Planner } from "./planner.ts";
import { planCard, planView } from "./views.ts";

export interface Verdict {
	summary: "approved" | "changes wanted" | "cancelled" | "waiting" | "overtaken";
	/** For the model. */
	text: string;
}

const WAITING: Verdict = { summary: "waiting", text: "The plan is waiting for the user's decision. Stop here." };
const OVERTAKEN: Verdict = { summary: "overtaken", text: "This plan is no longer waiting for approval. Stop here." };

/** Shows the waiting plan's card until the user decides or dismisses it. `submitted` is the plan the model has seen. */
export async function decide(host: Host, planner: Planner, submitted?: Plan, signal?: AbortSignal): Promise<Verdict> {
	for (;;) {
		const plan = planner.waitingPlan();
		// A command, another plan or /tree takes the card away: its answer would be about something else.
		const changed = planner.untilChanged();
		const { id, text = "" } = (await ask(host, planCard(plan), AbortSignal.any([changed, signal ?? changed]))) ?? {};
		if (host.signal.aborted) return WAITING;
		if (changed.aborted) return OVERTAKEN;
		if (id === "change") return { summary: "changes wanted", text: await planner.requestChanges(text) };
		if (id === "cancel") return { summary: "cancelled", text: await planner.cancel() };
		if (id === "edit") {
			const edited = await editText(host, "Edit the plan", planText(plan), parsePlan);
			if (changed.aborted) return OVERTAKEN;
			await planner.propose(edited ?? plan);
			continue;
		}
		if (id !== "fresh" && id !== "current") {
			await report(host, planView(planner.state()));
			return WAITING;
		}
		try {
			await planner.approve(id, submitted && planText(submitted) === planText(plan), signal);
			if (planner.state().phase === "approved") return { summary: "approved", text: "Approved." };
			return changed.aborted ? OVERTAKEN : WAITING;
		} catch (error) {
			await report(host, { title: messageOf(error), tone: "error" });
			return WAITING;
		}
	}
}

export async function submitPlan(
	host: Host,
	planner: Planner,
	draft: Partial<Plan>,
	signal?: AbortSignal,
): Promise<ToolResult & { terminate: boolean }> {
	const plan = checkedPlan(draft);
	await planner.propose(plan);
	const { text, summary } = await decide(host, planner, plan, signal);
	return { ...toolResult(text, summary), terminate: summary !== "approved" && summary !== "changes wanted" };
}
