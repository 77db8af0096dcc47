// The plan's phases, as pure steps from one stored state to the next.
import type { Plan, PlanState } from "../../shared/records/plan.ts";
import { isOpen, todosFor } from "./todos.ts";

export const isReadOnly = ({ phase }: PlanState): boolean => phase === "planning" || phase === "proposed";

/** Drops a finished plan and its todos, so that new work starts on a clean list. */
export function withoutFinished(state: PlanState): PlanState {
	const isFinished = (state.phase === "none" || state.phase === "complete") && !state.todos.some(isOpen);
	return isFinished ? { version: 1, phase: "none", todos: [] } : state;
}

export function planning(before: PlanState): PlanState {
	const state = withoutFinished(before);
	return { ...state, phase: "planning", fallback: state.phase === "approved" ? state.plan : state.fallback };
}

export const proposed = (state: PlanState, plan: Plan): PlanState => ({ ...planning(state), phase: "proposed", plan });

export const approved = (state: PlanState, plan: Plan, tree: string | undefined): PlanState => ({
	...state,
	phase: "approved",
	plan,
	fallback: undefined,
	todos: todosFor(plan.steps, state.todos),
	// After replanning, a review still covers the work done under the earlier plan.
	baseTree: state.baseTree ?? tree,
});

/** Leaves plan mode, back to the approved plan if there was one; outside plan mode, abandons the plan. */
export function cancelled(state: PlanState): PlanState {
	if (state.fallback) return { ...state, phase: "approved", plan: state.fallback, fallback: undefined };
	return { version: 1, phase: "none", todos: isReadOnly(state) ? state.todos : [], formerModel: state.formerModel };
}
