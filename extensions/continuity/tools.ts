// What the model sees of Continuity's tools. Two of them are in every request, so the words are few.
import { Type } from "typebox";

const texts = (description: string) => Type.Optional(Type.Array(Type.String(), { description }));

export const TODOS_TOOL = {
	name: "pylon_todos",
	label: "Todos",
	description: "Track multi-step work. Add (text) or update (id) many at once; others stay.",
	parameters: Type.Object({
		todos: Type.Array(
			Type.Object({
				id: Type.Optional(Type.Integer()),
				text: Type.Optional(Type.String()),
				status: Type.Optional(Type.Enum(["pending", "active", "done", "dropped"], { type: "string" })),
			}),
		),
	}),
	annotations: { readOnlyHint: true },
};

export const ASK_TOOL = {
	name: "pylon_ask",
	label: "Ask",
	description: "Ask the user a decision you cannot work out. Recommended option first.",
	parameters: Type.Object({
		question: Type.String(),
		options: Type.Array(Type.Object({ label: Type.String(), tradeoff: Type.String() })),
	}),
	exposure: "model-only" as const,
	annotations: { readOnlyHint: true },
};

export const PLAN_TOOL = {
	name: "submit_plan",
	label: "Plan",
	description: "Submit a plan for the user's approval. It must stand alone: the executor may see nothing else.",
	parameters: Type.Object({
		goal: Type.String(),
		approach: Type.String({ description: "How and why, with what you learned" }),
		workingSet: texts("Files and symbols to read or change"),
		assumptions: texts("What you took for granted"),
		constraints: texts("What must not change"),
		acceptance: Type.Array(Type.String(), { description: "Checkable criteria" }),
		steps: Type.Array(Type.String(), { description: "They become the todos" }),
	}),
	exposure: "model-only" as const,
	// Most conversations never plan, so it loads on the first /plan.
	defaultActive: false,
	annotations: { readOnlyHint: true },
};

export const MEMORY_TOOL = {
	name: "pylon_memory",
	label: "Memory",
	description:
		"Remember a lesson for later conversations, as a note that fires on its triggers. replace keeps the fields you omit.",
	parameters: Type.Object({
		action: Type.Enum(["save", "replace", "remove", "list"], { type: "string" }),
		name: Type.Optional(Type.String()),
		scope: Type.Optional(Type.Enum(["project", "user"], { type: "string" })),
		text: Type.Optional(Type.String({ description: "What to do" })),
		paths: texts("Globs, when read or changed"),
		changes: texts("Globs, only when changed"),
		commands: texts('Such as "git commit"'),
		tools: texts("Tool names"),
		events: texts("session-start, before-run, after-compaction or verification-failed"),
	}),
	exposure: "deferred" as const,
};
