// What the model is told. Each is appended to the conversation, so the cached prefix stays as it is.
import { type Plan, type PlanState, planText, todosText } from "../../shared/records/plan.ts";

export const MODE_MESSAGE = "pylon.plan-mode";
export const KICKOFF_MESSAGE = "pylon.plan-approved";
export const REVIEW_MESSAGE = "pylon.plan-review";

export const PLAN_MODE_ON = `Plan mode is on: anything that could change something is blocked. Read what the task needs, \
use pylon_ask for decisions that only the user can make, then call submit_plan. When replanning, keep the wording of \
steps that still hold.`;

export const PLAN_MODE_OFF = "The user left plan mode without approving a new plan. Tools are no longer blocked.";
export const PLAN_ABANDONED = "The user abandoned the plan and its todos.";

/** `withPlan` is for a model that has not seen this very plan. Its steps are left to the todos. */
export const kickoff = ({ plan, todos }: PlanState, withPlan: boolean): string =>
	[
		"The user approved the plan, and plan mode is off. Carry it out, and keep the todos current with pylon_todos.",
		...(withPlan && plan ? [planText({ ...plan, steps: [] })] : []),
		`## Todos\n${todosText(todos)}`,
	].join("\n\n");

export const changesWanted = (feedback: string): string =>
	`The user wants changes to the plan. Revise it and call submit_plan again. They said:\n${feedback}`;

export const review = (plan: Plan, diff: string, checks: string | undefined): string =>
	[
		"Review the work against the plan. For each acceptance criterion and constraint, say whether it is met, with evidence from the diff. Then name anything missing or outside the plan. Change nothing.",
		planText(plan),
		...(checks ? [`## Checks\n${checks}`] : []),
		`## Diff since approval\n${diff || "Nothing has changed."}`,
	].join("\n\n");
