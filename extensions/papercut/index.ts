import { Type } from "typebox";
import { capability, load } from "../shared/capability.ts";

const PARAMETERS = Type.Object({
	action: Type.Enum(["record", "list", "resolve", "dismiss", "reopen"], { type: "string" }),
	text: Type.Optional(Type.String({ description: "record: what got in the way, and where" })),
	ids: Type.Optional(Type.Array(Type.Integer(), { description: "resolve, dismiss, reopen: all or none change" })),
	note: Type.Optional(Type.String({ description: "resolve: how it was fixed" })),
	status: Type.Optional(Type.Enum(["open", "resolved", "dismissed", "all"], { type: "string" })),
	offset: Type.Optional(Type.Integer({ minimum: 0 })),
});
export type PapercutParameters = typeof PARAMETERS;

export default capability((host) => {
	host.pi.registerTool({
		name: "papercut",
		label: "Papercut",
		description:
			"The project's backlog of small frictions (flaky tests, misleading errors, missing docs). Record one and carry on.",
		parameters: PARAMETERS,
		exposure: "deferred",
		execute: async (_id, input) => (await load(() => import("./tool.ts"))).papercutTool(host, input),
	});
	host.command("papercuts", "The backlog of small frictions", async () =>
		(await load(() => import("./command.ts"))).papercutsCommand(host),
	);
	host.bus.answer("plan.selfGuarded.papercut", () => true);
	host.bus.answer("describe.papercut", () => ({
		about: "A backlog of small frictions",
		health: async () => (await load(() => import("./command.ts"))).backlogHealth(host),
	}));
});
