import { capability, load, once } from "../shared/capability.ts";
import type { CodeIndex } from "./code-index.ts";
import { Loadout } from "./loadout/loadout.ts";
import { indexTools, loaderTool, sessionTools } from "./tools.ts";

export default capability((host) => {
	const { pi, bus } = host;
	const loadout = new Loadout(host);
	let changedAt = 0;
	const lookAgain = () => {
		changedAt = performance.now();
	};
	let opened: CodeIndex | undefined;
	const index = once(async () => {
		opened = await (await load(() => import("./code-index.ts"))).CodeIndex.open(host, () => changedAt);
		return opened;
	});
	const readOnlyTools = once(() => load(() => import("../shared/read-only-tools.ts")));

	const searches = indexTools(index);
	for (const tool of [...searches, loaderTool(host, loadout), ...sessionTools(host)]) pi.registerTool(tool);
	host.command("discover-index", "Show, refresh, rebuild or prune the code index", async () =>
		(await load(() => import("./command.ts"))).indexCommand(host, await index(), lookAgain),
	);
	bus.answer("describe.discover", async () =>
		(await load(() => import("./health.ts"))).describeDiscover(host, loadout, index),
	);
	bus.answer("discover.tools", () => {
		lookAgain();
		return searches
			.filter(({ name }) => !loadout.isOff(name))
			.map((tool) => ({ ...tool, exposure: "direct" as const }));
	});

	pi.on("session_start", () => loadout.apply());
	pi.on("session_tree", () => loadout.apply());
	bus.subscribe("settings.changed", () => loadout.apply());
	pi.on("before_agent_start", () => {
		lookAgain();
		return loadout.apply();
	});
	// The files are looked at while the model thinks, in a capture that Verify and Timeline share.
	pi.on("agent_start", () => opened?.catchUp());
	bus.subscribe("files.changed", lookAgain);

	pi.on("tool_call", ({ toolName }) => {
		if (!loadout.isOff(toolName)) return undefined;
		return { block: true, reason: `The user has turned ${toolName} off.` };
	});
	// The build starts once the agent is at work, so that a chat or a one-shot run pays nothing for it.
	pi.on("tool_execution_start", (_event, { hasUI }) => {
		const isWanted = hasUI && !opened && searches.some(({ name }) => pi.getActiveTools().includes(name));
		if (isWanted) void Promise.allSettled([index().then((started) => started.catchUp())]);
	});
	pi.on("tool_execution_end", async ({ toolName }) => {
		if (!(await readOnlyTools()).isReadOnlyTool(pi, toolName)) lookAgain();
	});
});
