import type { Host } from "../shared/capability.ts";
import { openSettings } from "../shared/settings/settings.ts";
import { showStatus } from "../shared/ui/show.ts";
import { SETTINGS } from "./settings.ts";

/** The footer says only what differs from the defaults. */
export async function showMode(host: Host): Promise<void> {
	if (host.signal.aborted) return;
	const settings = await openSettings(host, SETTINGS).get();
	if (host.signal.aborted) return;
	const words = [settings["guard.mode"] === "review" && "review", !settings["guard.sandbox"] && "sandbox off"];
	const text = words.filter(Boolean).join(" · ");
	showStatus(host, "guard", text ? { text, tone: "warning" } : undefined);
}
