import { defineTool } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { capability, load } from "../shared/capability.ts";
import { joinChildren } from "../shared/children/join.ts";
import type { Hub } from "../shared/contract/children.ts";

export default capability(async (host) => {
	const prompt = { consultations: 0 };
	host.pi.on("message_start", ({ message }) => {
		if (message.role === "user") prompt.consultations = 0;
	});
	const tool = defineTool({
		name: "advisor",
		label: "Advisor",
		description:
			"Consult a stronger model on a hard design choice, a review or a repeated failure. It has no tools: it sees the user's request, the plan and your evidence. At most 3 a prompt.",
		parameters: Type.Object({
			request: Type.String(),
			evidence: Type.Optional(Type.Array(Type.String(), { description: "path or path:start-end" })),
		}),
		annotations: { readOnlyHint: true },
		execute: async (_id, input, signal, _onUpdate, ctx) =>
			(await load(() => import("./consult.ts"))).consult(host, await hub.open(), prompt, { ...input, signal, ctx }),
	});
	const hub: Hub = await joinChildren({
		name: "advisor",
		about: "A strong model for hard decisions",
		host,
		tools: [tool],
	});
});
