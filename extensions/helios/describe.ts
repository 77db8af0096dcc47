import type { Host } from "../shared/capability.ts";
import type { Description, Health } from "../shared/contract/core.ts";
import { openSettings } from "../shared/settings/settings.ts";
import { findAndroidProgram, findBrowser, GET_A_BROWSER } from "./programs.ts";
import { SETTINGS } from "./settings.ts";

async function health(host: Host): Promise<Health[]> {
	const settings = await openSettings(host, SETTINGS).get();
	const browser = findBrowser(settings);
	const hasAndroid = findAndroidProgram("adb", settings) && findAndroidProgram("appium", settings);
	const lines: Health[] = [
		browser ? { state: "ok", text: browser } : { state: "warning", text: "no browser found", fix: GET_A_BROWSER },
		{ state: "ok", text: hasAndroid ? "adb and Appium" : "no Android tools" },
	];
	if (settings["helios.search"] !== "brave" || process.env.BRAVE_API_KEY) return lines;
	return [...lines, { state: "warning", text: "no key for Brave Search", fix: "Set BRAVE_API_KEY, and restart Pi." }];
}

export const describeHelios = (host: Host): Description => ({
	about: "A browser, Android emulators and window capture",
	settings: SETTINGS,
	health: () => health(host),
});
