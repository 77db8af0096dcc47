import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

const CHANNEL = "pylon.v1.outdated";

/** All that Pylon does in a Pi that is too old. Every extension calls it, and the first one speaks. */
export function askForUpdate(pi: ExtensionAPI, oldest: string): void {
	const claim = { taken: false };
	pi.events.emit(CHANNEL, claim);
	if (claim.taken) return;
	pi.events.on(CHANNEL, (later) => Object.assign(later as object, { taken: true }));
	pi.on("session_start", (_event, ctx) => {
		const line = `Pylon needs Pi ${oldest} or newer. Update Pi: npm install -g @earendil-works/pi-coding-agent`;
		if (ctx.hasUI) ctx.ui.notify(line, "warning");
		else console.error(line);
	});
}
