import { z } from "zod";

/** The plan and the todos, whole: the newest entry on the branch is the state. */
export const PLAN_ENTRY = "pylon.plan";

const lines = z.array(z.string());

export const Plan = z.object({
	goal: z.string(),
	approach: z.string(),
	workingSet: lines,
	assumptions: lines,
	acceptance: lines,
	constraints: lines,
	steps: lines,
});
export type Plan = z.infer<typeof Plan>;

export const Todo = z.object({
	id: z.number().int(),
	text: z.string(),
	status: z.enum(["pending", "active", "done", "dropped"]),
});
export type Todo = z.infer<typeof Todo>;

export const PlanState = z.object({
	version: z.literal(1),
	/** `planning` and `proposed` are plan mode. */
	phase: z.enum(["none", "planning", "proposed", "approved", "complete"]),
	plan: Plan.optional(),
	/** While replanning, the approved plan that cancelling goes back to. */
	fallback: Plan.optional(),
	todos: z.array(Todo),
	/** The tree when the plan was approved, which a review compares against. */
	baseTree: z.string().optional(),
	/** The model to go back to, while the planner or executor stands in for it. */
	formerModel: z.string().optional(),
});
export type PlanState = z.infer<typeof PlanState>;

export const NO_PLAN: PlanState = { version: 1, phase: "none", todos: [] };

export const PLAN_SECTIONS = {
	workingSet: "Working set",
	assumptions: "Assumptions",
	constraints: "Constraints",
	acceptance: "Acceptance criteria",
	steps: "Steps",
} as const;

/** The plan as the model reads it and the user edits it. */
export function planText(plan: Plan): string {
	const lists = Object.entries(PLAN_SECTIONS).flatMap(([field, title]) => {
		const items = plan[field as keyof typeof PLAN_SECTIONS].map((item) => `- ${item}`);
		return items.length ? [[`## ${title}`, ...items].join("\n")] : [];
	});
	return [`## Goal\n${plan.goal}`, `## Approach\n${plan.approach}`, ...lists].join("\n\n");
}

export const todosText = (todos: Todo[]): string =>
	todos.map(({ id, status, text }) => `${id}. [${status}] ${text}`).join("\n");

/** The todo being worked on, or else the first that is waiting. */
export const nextTodo = (todos: Todo[]): Todo | undefined =>
	todos.find(({ status }) => status === "active") ?? todos.find(({ status }) => status === "pending");
