import { PLAN_SECTIONS, type Plan, type PlanState, type Todo } from "../../shared/records/plan.ts";
import type { Block, Card, Mark, Report, Status } from "../../shared/ui/views.ts";
import { isOpen, progress } from "./todos.ts";

const MARKS: Record<Todo["status"], Mark> = { pending: "pending", active: "active", done: "done", dropped: "skipped" };

const PHASES: Record<PlanState["phase"], string> = {
	none: "none",
	planning: "being drawn up; nothing can be changed",
	proposed: "waiting for /plan approve",
	approved: "approved",
	complete: "complete",
};

const todoList = (todos: Todo[]): Block => ({
	kind: "list",
	items: todos.map(({ text, status }) => ({ text, mark: MARKS[status] })),
});

export const todosView = (todos: Todo[]): Report => ({
	title: "Todos",
	subtitle: progress(todos),
	blocks: [todoList(todos)],
});

function planBlocks(plan: Plan, steps: Block): Block[] {
	const rows = (["acceptance", "constraints", "assumptions", "workingSet"] as const).flatMap((field) =>
		plan[field].map((value, index) => ({ label: index ? "" : PLAN_SECTIONS[field], value })),
	);
	return [{ kind: "text", tone: "muted", text: plan.approach }, steps, { kind: "fields", rows }];
}

const numbered = ({ steps }: Plan): Block => ({
	kind: "list",
	items: steps.map((text, index) => ({ text, label: `${index + 1}.` })),
});

export const planCard = (plan: Plan): Card => ({
	kind: "card",
	asker: "Plan",
	title: plan.goal,
	body: planBlocks(plan, numbered(plan)),
	choices: [
		{ id: "fresh", label: "Approve with a fresh context", detail: "keeps only the plan and your words" },
		{ id: "current", label: "Approve in this context" },
		{ id: "edit", label: "Edit the plan" },
		{ id: "change", label: "Ask for changes", prompt: "What should change?" },
		{ id: "cancel", label: "Cancel the plan" },
	],
});

export function planView({ phase, plan, todos }: PlanState): Report {
	if (phase === "none") return { title: "There is no plan. Start one with /plan <goal>." };
	const hasStarted = phase === "approved" || phase === "complete";
	const blocks: Block[] = plan
		? [{ kind: "text", text: plan.goal }, ...planBlocks(plan, hasStarted ? todoList(todos) : numbered(plan))]
		: [];
	return { title: "Plan", subtitle: PHASES[phase], blocks };
}

export function modeStatus({ phase, todos }: PlanState): Status | undefined {
	if (phase === "planning") return { text: "plan mode", tone: "warning" };
	if (phase === "proposed") return { text: "plan waiting", tone: "warning" };
	if (phase === "complete") return { text: "plan complete", tone: "success" };
	return phase === "approved" || todos.some(isOpen) ? { text: `build ${progress(todos)}`, tone: "accent" } : undefined;
}
