import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { capability, load, once } from "../shared/capability.ts";
import { recordOrigins } from "../shared/summary/origin.ts";
import { wireMemory } from "./memory/wiring.ts";
import type { Planner } from "./plan/planner.ts";
import { ASK_TOOL, PLAN_TOOL, TODOS_TOOL } from "./tools.ts";

export default capability((host) => {
	const { pi, bus } = host;
	// Set once a plan or a todo exists. Until then the handlers have nothing to do, and load nothing.
	let planner: Planner | undefined;
	const loadPlanner = once(async () => {
		planner = (await load(() => import("./plan/planner.ts"))).createPlanner(host);
		return planner;
	});
	const commands = () => load(() => import("./plan/commands.ts"));

	async function followBranch(_event: unknown, { sessionManager }: ExtensionContext) {
		const hasPlan = sessionManager
			.getEntries()
			.some((entry) => entry.type === "custom" && entry.customType === "pylon.plan");
		if (hasPlan) await (await loadPlanner()).refresh();
	}
	pi.on("session_start", followBranch);
	pi.on("session_tree", followBranch);
	pi.on("tool_call", ({ toolName }) => planner?.gate(toolName));
	pi.on("agent_start", () => planner?.refresh());
	pi.on("agent_settled", () => planner?.settle());
	bus.subscribe("job.changed", ({ todo, state }) => planner?.followJob(todo, state));
	pi.on("model_select", () => planner?.keepModel());

	wireMemory(host);
	recordOrigins(pi);
	pi.on("session_before_compact", async (event, ctx) => {
		const settings = await (await load(() => import("./settings.ts"))).openContinuitySettings(host).get();
		return (await load(() => import("./compaction/compact.ts"))).compact(
			host,
			event,
			ctx,
			settings["continuity.reviewerModel"],
		);
	});

	bus.answer("plan.readOnly", () => planner?.isReadOnly() ?? false);
	bus.answer("plan.forChild", () => (child) => {
		child.on("tool_call", async ({ toolName }) => {
			if (!planner?.isReadOnly()) return undefined;
			return (await load(() => import("./plan/read-only.ts"))).blockChanges({ pi: child, bus }, toolName, "report");
		});
	});
	bus.answer("describe.continuity", async () => ({
		about: "Plans, todos, compaction and notes",
		settings: (await load(() => import("./settings.ts"))).SETTINGS,
		health: async () => (await load(() => import("./health.ts"))).continuityHealth(host),
	}));

	host.command("plan", "Plan a change before making it", async () =>
		(await commands()).planCommand(host, await loadPlanner()),
	);
	host.command("todos", "Show the todos", async () => (await commands()).todosCommand(host, await loadPlanner()));
	host.command("continuity", "Planner, executor and reviewer models", async () =>
		(await load(() => import("./models.ts"))).continuityCommand(host),
	);
	pi.registerShortcut("ctrl+alt+p", {
		description: "Enter or leave plan mode",
		handler: async () => (await commands()).planShortcut(host, await loadPlanner()),
	});

	pi.registerTool({
		...TODOS_TOOL,
		execute: async (_id, { todos }) => (await loadPlanner()).updateTodos(todos),
	});
	pi.registerTool({
		...ASK_TOOL,
		execute: async (_id, question, signal) =>
			(await load(() => import("./plan/question.ts"))).askQuestion(host, question, signal),
	});
	pi.registerTool({
		...PLAN_TOOL,
		execute: async (_id, draft, signal) =>
			(await load(() => import("./plan/approval.ts"))).submitPlan(host, await loadPlanner(), draft, signal),
	});
});
