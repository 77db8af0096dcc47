import { Type } from "typebox";
import { capability, load, once } from "../shared/capability.ts";
import { recordOrigins } from "../shared/summary/origin.ts";
import type { Context } from "./fold/context.ts";

/** With so few messages there is nothing to fold, and the policy need not be loaded. */
const FEWEST_MESSAGES = 8;

export default capability((host) => {
	const settings = once(async () => (await load(() => import("./settings.ts"))).openSieveSettings(host));
	const status = once(() => load(() => import("./status.ts")));
	const boundary = once(() => load(() => import("./fold/boundary.ts")));
	const arrival = once(() => load(() => import("./output/arrival.ts")));

	recordOrigins(host.pi);
	// For a `turn_end` handler Pi copies the whole branch. So there is one only while a fold may be due, and otherwise
	// the context as it was last seen is carried forward.
	let stopWatching: (() => void) | undefined;
	let lastSeen: Context = [];
	function watch() {
		stopWatching ??= host.pi.on("turn_end", async (event, ctx) => {
			if (event.context.contextMessages.length < FEWEST_MESSAGES) return undefined;
			const folded = await (await boundary()).foldIfDue(host, await settings(), event, ctx);
			if (folded || event.entries.length > 0) return folded;
			lastSeen = event.context.contextEntries;
			stopWatching?.();
			stopWatching = undefined;
			return undefined;
		});
	}
	watch();
	host.pi.on("session_tree", watch);
	host.pi.on("session_compact", watch);
	host.pi.on("message_end", async ({ message }, ctx) => {
		if (stopWatching) return;
		const { extended, mayBeDue } = await boundary();
		lastSeen = extended(lastSeen, message);
		if (await mayBeDue(await settings(), lastSeen, ctx)) watch();
	});
	host.pi.on("tool_result", async (event, ctx) => (await arrival()).receive(await settings(), event, ctx.cwd));

	host.pi.registerTool({
		name: "sieve_recall",
		label: "recall",
		description: "Get folded or trimmed text back, by handle or literal query.",
		parameters: Type.Object({
			handle: Type.Optional(Type.String()),
			query: Type.Optional(Type.String()),
			page: Type.Optional(Type.Integer()),
		}),
		annotations: { readOnlyHint: true },
		async execute(_id, request, _signal, _onUpdate, { sessionManager }) {
			const { recall } = await load(() => import("./recall.ts"));
			const mask = await host.bus.ask("guard.masker");
			const { text, images = [], summary } = await recall(sessionManager.getBranch(), request, mask);
			return { content: [{ type: "text", text }, ...images], details: { summary } };
		},
	});

	host.command("sieve", "Fold old context to cut the bill, and see what that saves", async () =>
		(await load(() => import("./command.ts"))).sieveCommand(host, await settings()),
	);
	host.bus.answer("describe.sieve", async () => (await status()).describeSieve(settings));
	host.bus.answer("tokens.savings", async () => (await status()).savingBlocks(host.ctx, await settings()));
});
