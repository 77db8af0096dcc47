import type { Host } from "../shared/capability.ts";
import type { Command } from "../shared/commands.ts";
import { openSettings } from "../shared/settings/settings.ts";
import { report } from "../shared/ui/show.ts";
import type { AndroidTool } from "./android/tool.ts";
import type { BrowserTool } from "./browser/tool.ts";
import { SETTINGS } from "./settings.ts";

export function heliosCommand(host: Host, browser: BrowserTool, android: AndroidTool): Command {
	const settings = openSettings(host, SETTINGS);

	async function showStatus() {
		const values = await settings.get();
		const rows = [
			{ label: "Browser", value: await browser.status() },
			{ label: "Android", value: android.status },
			{ label: "Windows", value: values["helios.visible"] ? "shown" : "hidden; /helios show shows them" },
			{ label: "Search", value: values["helios.search"] ?? "none; set helios.search for Web Scout" },
		];
		await report(host, { title: "Helios", blocks: [{ kind: "fields", rows }] });
	}

	async function setVisible(visible: boolean) {
		await browser.setVisible(visible);
		await settings.set("helios.visible", visible, "session");
		await showStatus();
	}

	return {
		bare: { about: "Show what is open", run: showStatus },
		actions: {
			show: { about: "Give the agent's browser a window", run: () => setVisible(true) },
			hide: { about: "Run it without one", run: () => setVisible(false) },
			close: {
				about: "Close what Helios started, and detach from what is yours",
				async run() {
					await Promise.all([browser.close(), android.close()]);
					await showStatus();
				},
			},
		},
	};
}
