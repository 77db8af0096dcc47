import { existsSync } from "node:fs";
import { type Static, Type } from "typebox";
import { capability, load, once } from "../shared/capability.ts";
import { joinChildren } from "../shared/children/join.ts";

const ACTIONS = ["create", "continue", "status", "cancel", "list", "recent"] as const;
const text = (description?: string) => Type.Optional(Type.String({ description }));
const COMMON = {
	id: text(),
	prompt: text(),
	name: text(),
	model: text("provider/model[:thinking]; default: yours"),
	background: Type.Optional(Type.Boolean({ description: "Return at once; you are told when it ends" })),
};
const AGENT = Type.Object({
	action: Type.Enum(ACTIONS, { type: "string" }),
	...COMMON,
	instructions: text("Its system prompt"),
	tools: Type.Optional(Type.Array(Type.String(), { description: "Default: files, search and shell" })),
});
const SESSION = Type.Object({
	action: Type.Enum([...ACTIONS, "adopt"], { type: "string" }),
	...COMMON,
	cwd: text("Default: yours"),
});
export type Input = Omit<Static<typeof AGENT>, "action"> & Static<typeof SESSION>;

export default capability(async (host) => {
	const { pi, bus } = host;
	const hub = await joinChildren({ name: "spawn", about: "Resumable child threads and sessions", host });
	const spawner = once(async () => new (await load(() => import("./spawner.ts"))).Spawner(host, await hub.open()));
	pi.registerTool({
		name: "spawn_agent",
		label: "Agent",
		description:
			"A private child agent with its own model, prompt and tools, resumable by id. It sees only what you send. recent shows its last messages.",
		parameters: AGENT,
		exposure: "deferred",
		execute: async (_id, input, signal) => (await spawner()).act("agent", input, signal),
	});
	pi.registerTool({
		name: "spawn_session",
		label: "Session",
		description:
			"A child Pi session that the user can /resume, here or in another project. adopt takes on an existing one by id. recent shows its last messages, or with no id this project's sessions.",
		parameters: SESSION,
		exposure: "deferred",
		execute: async (_id, input, signal) => (await spawner()).act("session", input, signal),
	});
	// Their children are held to plan mode call by call.
	bus.answer("plan.selfGuarded.spawn_agent", () => true);
	bus.answer("plan.selfGuarded.spawn_session", () => true);
	pi.on("input", async (_event, { sessionManager }) => {
		const file = sessionManager.getSessionFile();
		return file && existsSync(`${file}.claim`)
			? (await load(() => import("./writers.ts"))).holdInput(host, file)
			: undefined;
	});
});
