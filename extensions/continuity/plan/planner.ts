import type { Host } from "../../shared/capability.ts";
import type { JobState } from "../../shared/contract/heartbeat.ts";
import type { RunCause } from "../../shared/contract/timeline.ts";
import type { Plan, PlanState, Todo } from "../../shared/records/plan.ts";
import { todosText } from "../../shared/records/plan.ts";
import { recordWords } from "../../shared/records/words.ts";
import { toolResult } from "../../shared/tool-result.ts";
import { currentTree } from "../../shared/tree/open.ts";
import { report } from "../../shared/ui/show.ts";
import { startFreshAt } from "./fresh-context.ts";
import * as say from "./messages.ts";
import { blockChanges } from "./read-only.ts";
import { openRoles } from "./roles.ts";
import { approved, cancelled, isReadOnly, planning, proposed, withoutFinished } from "./state.ts";
import { openPlanStore } from "./store.ts";
import { isOpen, progress, updateTodos } from "./todos.ts";

export type Planner = ReturnType<typeof createPlanner>;

/** Moves the plan from phase to phase, and keeps the model, its context and the user told. */
export function createPlanner(host: Host) {
	const store = openPlanStore(host);
	const roles = openRoles(host);

	/** The message joins a run that is going, or waits for the next. With a `cause` it starts one. */
	function tell(customType: string, content: string, cause?: string) {
		const details: RunCause = { cause };
		host.pi.sendMessage({ customType, content, display: false, details }, cause ? { triggerTurn: true } : undefined);
	}

	async function enter(next: PlanState) {
		await store.set(isReadOnly(store.get()) ? next : await roles.cast("planner", next));
	}

	function waitingPlan(): Plan {
		const { phase, plan } = store.get();
		if (phase !== "proposed" || !plan) throw new Error("No plan is waiting for approval. Start one with /plan <goal>.");
		return plan;
	}

	return {
		state: store.get,
		refresh: store.refresh,
		untilChanged: store.untilChanged,
		tell,
		waitingPlan,
		isReadOnly: () => isReadOnly(store.get()),
		gate: (toolName: string) => (isReadOnly(store.get()) ? blockChanges(host, toolName) : undefined),

		async start(goal: string) {
			const wasOn = isReadOnly(store.get());
			await enter(planning(store.get()));
			if (!wasOn) tell(say.MODE_MESSAGE, say.PLAN_MODE_ON);
			if (!goal) return report(host, { title: "Plan mode is on: nothing can be changed. Say what to plan." });
			recordWords(host.pi, { about: "/plan", text: goal });
			host.pi.sendUserMessage(goal, { deliverAs: "steer" });
		},

		propose: (plan: Plan) => enter(proposed(store.get(), plan)),

		/** `isSeen` says that the model has this very plan in its context. */
		async approve(context: "fresh" | "current", isSeen = false, signal?: AbortSignal) {
			const plan = waitingPlan();
			const overtaken = AbortSignal.any([store.untilChanged(), ...(signal ? [signal] : [])]);
			// A first capture can take seconds, in which the user may cancel, press Esc or approve again.
			const tree = await currentTree(host);
			if (overtaken.aborted) return;
			const state = await roles.cast("executor", approved(store.get(), plan, tree));
			if (overtaken.aborted) return;
			await store.set(state);
			if (context === "fresh") startFreshAt(host, say.KICKOFF_MESSAGE);
			tell(say.KICKOFF_MESSAGE, say.kickoff(state, context === "fresh" || !isSeen), `Plan: ${plan.goal}`);
		},

		/** Returns what the model is to be told. */
		async requestChanges(feedback: string): Promise<string> {
			waitingPlan();
			recordWords(host.pi, { about: "asking for changes to the plan", text: feedback });
			await store.set(planning(store.get()));
			return say.changesWanted(feedback);
		},

		/** Returns what the model is to be told. */
		async cancel(): Promise<string> {
			const before = store.get();
			if (before.phase === "none") throw new Error("There is no plan to cancel.");
			const after = cancelled(before);
			// Stored first, so that a model which has gone missing cannot keep the user in plan mode.
			await store.set(after);
			await store.set(await roles.cast(after.phase === "approved" ? "executor" : undefined, after));
			await report(host, { title: isReadOnly(before) ? "Plan mode is off." : "The plan and its todos are dropped." });
			return isReadOnly(before) ? say.PLAN_MODE_OFF : say.PLAN_ABANDONED;
		},

		async updateTodos(changes: Partial<Todo>[]) {
			const isNewWork = changes.length > 0 && changes.every(({ text, status }) => text && status !== "done");
			const state = isNewWork ? withoutFinished(store.get()) : store.get();
			const todos = updateTodos(state.todos, changes);
			const phase = state.phase === "complete" && todos.some(isOpen) ? "approved" : state.phase;
			await store.set({ ...state, phase, todos });
			// The model has just seen the finished ones, and pays for every line again in each later request.
			const open = todosText(todos.filter(isOpen));
			return toolResult(`${progress(todos)} done.${open && `\n${open}`}`, `${progress(todos)} done`);
		},

		/** A job moves its todo along, but a failure leaves it open. */
		async followJob(id: number | undefined, job: JobState) {
			const state = store.get();
			const status = job === "running" ? "active" : job === "succeeded" ? "done" : undefined;
			if (!status || !state.todos.some((todo) => todo.id === id && isOpen(todo))) return;
			await store.set({ ...state, todos: updateTodos(state.todos, [{ id, status }]) });
		},

		/** A plan is complete when its todos are closed and the checks do not say otherwise. */
		async settle() {
			const state = store.get();
			if (state.phase !== "approved" || state.todos.some(isOpen)) return store.refresh();
			const checks = await host.bus.ask("verify.state");
			const isOwed = checks === "failed" || checks === "stale" || checks === "unverified";
			// While the files were being looked at, the user may have begun the next plan.
			if (isOwed || store.get() !== state) return store.refresh();
			await store.set(await roles.cast(undefined, { ...state, phase: "complete" }));
			await report(host, { title: "Plan complete. /plan review checks it against its criteria.", tone: "success" });
		},

		/** A model that the user picks stays, whatever was in use before the plan. */
		async keepModel() {
			const state = store.get();
			if (state.formerModel && !roles.isCasting()) await store.set({ ...state, formerModel: undefined });
		},
	};
}
