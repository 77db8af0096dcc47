import { Type } from "typebox";
import { capability, load, once } from "../shared/capability.ts";

const id = Type.Integer();
const START = Type.Object({
	command: Type.String(),
	ready: Type.Optional(Type.String({ description: "Pattern in the output that means it is up" })),
	timeoutSeconds: Type.Optional(Type.Number({ description: "Default 7200" })),
	todo: Type.Optional(Type.Integer({ description: "Todo to mark done if it succeeds" })),
});
const STATUS = Type.Object({
	id,
	waitSeconds: Type.Optional(Type.Number({ description: "Wait this long for its end, or for the pattern" })),
	pattern: Type.Optional(Type.String()),
});
export type Parameters = { start: typeof START; status: typeof STATUS };

export default capability((host) => {
	const { pi, bus } = host;
	const jobs = once(async () => (await load(() => import("./jobs.ts"))).openJobs(host));
	const tools = async () => (await load(() => import("./tools.ts"))).jobTools(host, await jobs());

	pi.registerTool({
		name: "heartbeat_start",
		label: "Job",
		description:
			"Run a shell command as a background job (servers, watchers, long builds). You are told when it is ready or ends: do not poll.",
		parameters: START,
		exposure: "deferred",
		execute: async (_id, input, signal) => (await tools()).start(input, signal),
	});
	pi.registerTool({
		name: "heartbeat_status",
		label: "Job status",
		description: "A background job's state, and its output since you last asked.",
		parameters: STATUS,
		exposure: "deferred",
		annotations: { readOnlyHint: true },
		execute: async (_id, input, signal) => (await tools()).status(input, signal),
	});
	pi.registerTool({
		name: "heartbeat_cancel",
		label: "Cancel job",
		description: "End a background job and all its processes.",
		parameters: Type.Object({ id }),
		exposure: "deferred",
		execute: async (_id, input) => (await tools()).cancel(input.id),
	});
	host.command("heartbeat", "Background jobs", async () =>
		(await load(() => import("./command.ts"))).heartbeatCommand(host, await jobs()),
	);
	bus.answer("describe.heartbeat", () => ({ about: "Background jobs", health: async () => (await jobs()).health() }));
	// Jobs outlast a reload, and the new runtime takes them over.
	pi.on("session_start", async ({ reason }) => void (reason === "reload" && (await jobs())));
});
