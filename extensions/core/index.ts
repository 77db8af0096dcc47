import { existsSync } from "node:fs";
import { capability, load } from "../shared/capability.ts";
import { fingerprint, trackSources } from "../shared/settings/settings.ts";
import { storePath } from "../shared/store-path.ts";
import { DOCS_TOOL, SETTINGS_TOOL } from "./tools.ts";

export default capability((host) => {
	host.command("pylon", "Overview, doctor, settings and changelog", async () =>
		(await load(() => import("./command.ts"))).pylonCommand(host),
	);
	host.command("tokens", "Cost and tokens by model and by tool", async () =>
		(await load(() => import("./tokens.ts"))).tokensCommand(host),
	);
	host.pi.registerTool({
		...SETTINGS_TOOL,
		execute: async (_id, input, signal) =>
			(await load(() => import("./settings-tool.ts"))).settingsTool(host, input, signal),
	});
	host.pi.registerTool({
		...DOCS_TOOL,
		execute: async (_id, input) => (await load(() => import("./docs-tool.ts"))).docsTool(input),
	});
	host.bus.answer("plan.selfGuarded.pylon_settings", () => true);
	host.bus.answer("describe.core", async () => (await load(() => import("./health.ts"))).describeCore(host));

	host.pi.on("session_start", async (_event, ctx) => {
		const welcomed = storePath("welcomed");
		if (ctx.mode === "tui" && !existsSync(welcomed))
			(await load(() => import("./welcome.ts"))).welcome(ctx.ui, welcomed);
		if (!fingerprint(trackSources(host)())) return;
		// Checking every key loads every capability's settings, so a terminal does not wait for it.
		const checked = load(() => import("./settings-check.ts")).then(({ warnOfProblems }) => warnOfProblems(host));
		if (ctx.mode !== "tui") await checked;
	});
});
