import { existsSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_DIR_NAME, type ExtensionAPI, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Host, load, once } from "../../shared/capability.ts";
import { projectRoot } from "../../shared/paths.ts";
import { storePath } from "../../shared/store-path.ts";
import { MEMORY_TOOL } from "../tools.ts";
import type { Delivery } from "./delivery.ts";

/** Has a Pi session, the main one or a child's, get notes. `open` returns nothing while there are none to load. */
function wireNotes(pi: ExtensionAPI, open: (ctx: ExtensionContext) => Promise<Delivery> | undefined): void {
	pi.on("before_agent_start", async (_event, ctx) => (await open(ctx))?.beforeRun());
	pi.on("turn_start", async (_event, ctx) => (await open(ctx))?.startTurn());
	pi.on("agent_settled", async (_event, ctx) => (await open(ctx))?.endRun());
	pi.on("tool_call", async (event, ctx) => (await open(ctx))?.beforeCall(event));
	pi.on("tool_result", async (_event, ctx) => (await open(ctx))?.catchUp());
	pi.on("session_compact", async (_event, ctx) => (await open(ctx))?.catchUp());
}

export function wireMemory(host: Host): void {
	const memory = once(async () => (await load(() => import("./memory.ts"))).createMemory(host));
	let hasNotes = false;
	function look(_event: unknown, { cwd }: ExtensionContext) {
		hasNotes ||= [storePath("notes"), join(projectRoot(cwd), CONFIG_DIR_NAME, "notes")].some(existsSync);
	}
	host.pi.on("before_agent_start", look);
	// A run that an approved plan or a job starts has no prompt, and no `before_agent_start`.
	host.pi.on("agent_start", look);
	wireNotes(host.pi, () => (hasNotes ? memory().then(({ delivery }) => delivery) : undefined));

	host.bus.answer("memory.forChild", () => (pi) => {
		let delivery: Promise<Delivery> | undefined;
		if (!hasNotes) return;
		wireNotes(pi, (ctx) => {
			delivery ??= memory().then((loaded) => loaded.deliveryFor(pi, ctx));
			return delivery;
		});
	});
	host.bus.answer("plan.selfGuarded.pylon_memory", () => true);
	host.command("memory", "Notes that fire when they are needed", async () =>
		(await load(() => import("./command.ts"))).memoryCommand(host, await memory()),
	);
	host.pi.registerTool({
		...MEMORY_TOOL,
		async execute(_id, input) {
			hasNotes = true;
			return (await load(() => import("./tool.ts"))).memoryTool(host, await memory(), input);
		},
	});
}
