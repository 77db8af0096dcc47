import { trackLatest } from "../../shared/branch.ts";
import type { Host } from "../../shared/capability.ts";
import { NO_PLAN, PLAN_ENTRY, PlanState, planText } from "../../shared/records/plan.ts";
import { showStatus, showWidget } from "../../shared/ui/show.ts";
import { PLAN_TOOL } from "../tools.ts";
import { isReadOnly } from "./state.ts";
import { isOpen } from "./todos.ts";
import { modeStatus, todosView } from "./views.ts";

/** The plan and todos of the current branch, and what shows of them. */
export interface PlanStore {
	get(): PlanState;
	set(state: PlanState): Promise<void>;
	/** Brings the footer, the widget and the tools in line with the branch. */
	refresh(): Promise<void>;
	/** Aborts when the phase or the plan is no longer what it is now, by whatever route. */
	untilChanged(): AbortSignal;
}

export function openPlanStore(host: Host): PlanStore {
	const latestEntry = trackLatest(PLAN_ENTRY);
	let known = { id: "", state: NO_PLAN };
	let stage = { key: "", end: new AbortController() };

	function get(): PlanState {
		const entry = latestEntry(host.ctx.sessionManager);
		if (!entry) return NO_PLAN;
		// An entry that cannot be read might have said "plan mode", so it is taken to, until the user cancels.
		if (entry.id !== known.id) {
			known = { id: entry.id, state: PlanState.safeParse(entry.data).data ?? { ...NO_PLAN, phase: "planning" } };
		}
		return known.state;
	}

	function untilChanged(): AbortSignal {
		const { phase, plan } = get();
		const key = `${phase} ${plan && planText(plan)}`;
		if (key !== stage.key) {
			stage.end.abort();
			stage = { key, end: new AbortController() };
		}
		return stage.end.signal;
	}

	async function refresh() {
		untilChanged();
		const state = get();
		const tools = host.pi.getActiveTools();
		if (isReadOnly(state) && !tools.includes(PLAN_TOOL.name)) host.pi.setActiveTools([...tools, PLAN_TOOL.name]);
		showStatus(host, "mode", modeStatus(state));
		const isAtWork = !host.ctx.isIdle() && (state.phase === "approved" || state.todos.some(isOpen));
		await showWidget(host, "todos", isAtWork ? todosView(state.todos) : undefined);
	}

	return {
		get,
		refresh,
		untilChanged,
		set(state) {
			host.pi.appendEntry(PLAN_ENTRY, state);
			return refresh();
		},
	};
}
