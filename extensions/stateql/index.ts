import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { AssistantMessage } from "@earendil-works/pi-ai";
import type { MessageStartEvent, MessageUpdateEvent } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { capability, load, once } from "../shared/capability.ts";

const text = (description?: string) => Type.Optional(Type.String({ description }));
const STRING = { type: "string" };

const PARAMETERS = Type.Object({
	// biome-ignore format: a line for each kind of command
	command: Type.Enum([
		"connect", "disconnect", "status", "save_profile", "remove_profile",
		"inspect", "query", "rows", "filter", "count", "summary", "alias",
		"exec", "plan", "apply", "begin", "commit", "rollback", "history",
	], STRING),
	target: text("SQLite file, or postgres:// or mysql:// URL. The user is asked for the password"),
	env: text("Variable, also from .env, that holds the target"),
	profile: text(),
	read_only: Type.Optional(Type.Boolean({ description: "Default true" })),
	tls: Type.Optional(Type.Enum(["verify", "no-verify", "off"], STRING)),
	connection: text("Default: the last opened"),
	table: text("inspect: name or pattern"),
	sql: text("One statement"),
	params: Type.Optional(Type.Array(Type.Unknown(), { description: "For ?, or $1 in PostgreSQL" })),
	idempotency_key: text("exec, apply: a retry with it writes nothing"),
	timeout_seconds: Type.Optional(Type.Number({ exclusiveMinimum: 0, maximum: 3600 })),
	handle: text("A result (q_1) or its alias. apply: a plan (p_1)"),
	name: text("alias"),
	columns: Type.Optional(Type.Array(Type.String())),
	where: Type.Optional(
		Type.Array(
			Type.Object({
				column: Type.String(),
				op: Type.Enum(["=", "!=", "<", "<=", ">", ">=", "like"], STRING),
				value: Type.Unknown(),
			}),
		),
	),
	sort: Type.Optional(Type.Array(Type.String(), { description: 'Such as "total desc"' })),
	offset: Type.Optional(Type.Integer({ minimum: 0 })),
	limit: Type.Optional(Type.Integer({ minimum: 1 })),
});
export type StateqlParameters = typeof PARAMETERS;

const callsTool = (message: AgentMessage): message is AssistantMessage =>
	message.role === "assistant" && message.content.some((it) => it.type === "toolCall" && it.name === "stateql");

export default capability((host) => {
	const desk = once(async () => new (await load(() => import("./desk.ts"))).Desk(host));
	host.pi.registerTool({
		name: "stateql",
		label: "StateQL",
		description:
			"SQL database access: SQLite, PostgreSQL, MySQL. connect, then inspect the schema or query (read-only). A result is stored under a handle: rows pages it, filter (where, sort) makes a new one, count and summary describe it. exec writes once the user confirms; plan previews a write for apply.",
		parameters: PARAMETERS,
		exposure: "deferred",
		execute: async (_id, input, signal) =>
			(await load(() => import("./tool.ts"))).stateqlTool(await desk(), input, signal),
	});
	const transcript = () => load(() => import("./connect/transcript.ts"));
	async function streamed(event: MessageStartEvent | MessageUpdateEvent) {
		// The provider goes on adding to this list while the event is on its way.
		if (event.message.role === "assistant") event.message.content = [...event.message.content];
		if (callsTool(event.message)) (await transcript()).holdBack(event);
	}
	host.pi.on("message_start", streamed);
	host.pi.on("message_update", streamed);
	host.pi.on("message_end", async ({ message }) =>
		callsTool(message) ? { message: (await transcript()).withoutPasswords(await desk(), message) } : undefined,
	);
	host.command("stateql", "Database connections, results and history", async () =>
		(await load(() => import("./command.ts"))).stateqlCommand(await desk()),
	);
	host.bus.answer("plan.selfGuarded.stateql", () => true);
	host.bus.answer("describe.stateql", async () => ({
		title: "StateQL",
		about: "Database access with confirmed writes",
		settings: (await load(() => import("./settings.ts"))).SETTINGS,
		health: async () => (await load(() => import("./command.ts"))).health(await desk()),
	}));
});
