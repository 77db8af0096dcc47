import { type Host, load } from "../shared/capability.ts";
import type { Action, Command } from "../shared/commands.ts";
import { report } from "../shared/ui/show.ts";
import { policyFor } from "./fold/policy.ts";
import type { Mode, SieveSettings } from "./settings.ts";
import { MODES, statusReport } from "./status.ts";

export function sieveCommand(host: Host, settings: SieveSettings): Command {
	const status: Action = {
		about: "Show the mode, and what folding has saved",
		run: async (_argument, ctx) => report(host, await statusReport(ctx, settings)),
	};
	const switchTo = (mode: Mode, about: string): Action => ({
		about,
		async run() {
			await settings.set("sieve.mode", mode);
			// A nearer scope would win over the user's, and the command would seem to do nothing.
			if ((await settings.get())["sieve.mode"] !== mode) await settings.set("sieve.mode", mode, "session");
			await report(host, { title: `Sieve is ${MODES[mode]}` });
		},
	});
	return {
		bare: status,
		actions: {
			status,
			enable: switchTo("on", "Fold old steps and trim logs"),
			observe: switchTo("observe", "Change nothing, and estimate the saving"),
			disable: switchTo("off", "Stop folding and trimming"),
			savings: {
				about: "Replay past sessions offline, and show what each would have cost",
				usage: "[all|file|folder]",
				suggest: () => ["all"],
				async run(where, ctx) {
					const policy = policyFor(ctx.model, (await settings.get())["sieve.keepTokens"]);
					await (await load(() => import("./savings/savings.ts"))).showSavings(host, ctx, where, policy);
				},
			},
		},
	};
}
