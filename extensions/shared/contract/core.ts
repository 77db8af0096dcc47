import type { Action } from "../commands.ts";
import type { SettingsTable } from "../settings/settings.ts";
import type { Block } from "../ui/views.ts";

/** One line of `/pylon doctor`. Finding it out makes no network call. */
export type Health = { state: "ok"; text: string } | { state: "warning" | "failed"; text: string; fix: string };

export interface Description {
	/** Its name, where that is not its folder's with a capital. */
	title?: string;
	/** What it does for the user, in a few words. */
	about: string;
	settings?: SettingsTable;
	/** Actions that it adds to `/pylon`. */
	actions?: Record<string, Action>;
	health?(): Health[] | Promise<Health[]>;
}

declare module "../bus.ts" {
	interface Facts {
		"settings.changed": { key: string };
	}
	interface Questions {
		/** Each capability answers under its folder's name: Pi warns past ten listeners on one channel. */
		[name: `describe.${string}`]: () => Description;
		/** In print mode: whether a command is running, and has not started the agent. */
		"command.running": () => true;
		/** More for `/tokens` to show: what folding saved. */
		"tokens.savings": () => Block[];
	}
}
