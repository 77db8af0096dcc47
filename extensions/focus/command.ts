import type { Host } from "../shared/capability.ts";
import type { Action, Command } from "../shared/commands.ts";
import { openSettings } from "../shared/settings/settings.ts";
import { report } from "../shared/ui/show.ts";
import { FOCUS_SETTINGS, type Preferences } from "./settings.ts";
import { THEME_NAME } from "./theme.ts";

export function uiCommand(host: Host): Command {
	const settings = openSettings(host, FOCUS_SETTINGS);

	async function showStatus() {
		const values = await settings.get();
		const parts = [
			`Focus is ${values["ui.enabled"] ? "on" : "off"}`,
			values["ui.density"],
			`bell ${values["ui.bell"] ? "on" : "off"}`,
			...(host.ctx.mode === "tui" ? [`theme ${host.ctx.ui.theme.name}`] : []),
		];
		await report(host, { title: parts.join(" · ") });
	}

	async function change<Key extends keyof Preferences>(key: Key, value: Preferences[Key]) {
		await settings.set(key, value);
		await showStatus();
	}

	const status: Action = { about: "Show the interface's settings", run: showStatus };
	return {
		bare: status,
		actions: {
			status,
			compact: { about: "One line for each tool call", run: () => change("ui.density", "compact") },
			comfortable: { about: "A preview below each tool call", run: () => change("ui.density", "comfortable") },
			enable: { about: "Use Pylon's interface", run: () => change("ui.enabled", true) },
			disable: { about: "Use Pi's own interface", run: () => change("ui.enabled", false) },
			theme: {
				about: `Save ${THEME_NAME}, or the one named, as Pi's theme`,
				usage: "[name]",
				suggest: () => host.ctx.ui.getAllThemes().map(({ name }) => name),
				async run(typed, { ui, mode }) {
					if (mode !== "tui") throw new Error("Themes need Pi's terminal interface.");
					const name = typed || THEME_NAME;
					const names = ui.getAllThemes().map((theme) => theme.name);
					if (!names.includes(name)) throw new Error(`There is no theme "${name}". Choose from: ${names.join(", ")}.`);
					const { error } = ui.setTheme(name);
					if (error) throw new Error(error);
					await showStatus();
				},
			},
			bell: {
				about: "Ring when a run ends or a question waits",
				choices: ["on", "off"],
				run: (choice) => change("ui.bell", choice === "on"),
			},
		},
	};
}
