import { type Host, load } from "../shared/capability.ts";
import type { Action } from "../shared/commands.ts";
import { openSettings } from "../shared/settings/settings.ts";
import { report } from "../shared/ui/show.ts";
import type { Foreman } from "./foreman.ts";
import { SETTINGS } from "./settings.ts";

const MODES = {
	isolated: "Workers get a worktree of their own, and their changes are merged",
	direct: "Workers change your files directly, one at a time",
};

/** What Grunt adds to the settings and the command that every role has. */
export function gruntExtras(host: Host, foreman: () => Promise<Foreman>) {
	const patches = () => load(() => import("./patches-command.ts"));
	const modeAction = (mode: keyof typeof MODES): Action => ({
		about: MODES[mode],
		async run() {
			const settings = openSettings(host, SETTINGS);
			await settings.set("grunt.mode", mode);
			// The project's file may have a say too.
			if ((await settings.get())["grunt.mode"] !== mode) await settings.set("grunt.mode", mode, "session");
			await report(host, { title: `${MODES[mode]}.` });
		},
	});
	return {
		settings: SETTINGS,
		async status() {
			const mode = (await openSettings(host, SETTINGS).get())["grunt.mode"];
			const kept = (await load(() => import("./patches.ts"))).listPatches(host.ctx.cwd).length;
			return [{ label: "Mode", value: mode }, ...(kept ? [{ label: "Kept", value: `${kept} in /grunt patches` }] : [])];
		},
		actions: {
			isolated: modeAction("isolated"),
			direct: modeAction("direct"),
			patches: {
				about: "List, show, apply or drop work that was not merged",
				usage: "[show|apply|drop <id>]",
				suggest: async () => (await patches()).suggestions(host),
				run: async (typed) => (await patches()).runPatches(host, await foreman(), typed),
			} satisfies Action,
		},
	};
}
