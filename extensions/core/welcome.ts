import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";

/** The hint of the first start. An empty file at `marker` records that it was shown. */
export function welcome(ui: ExtensionUIContext, marker: string): void {
	try {
		mkdirSync(dirname(marker), { recursive: true, mode: 0o700 });
		writeFileSync(marker, "", { mode: 0o600 });
		ui.notify("New to Pylon? /plan <goal> plans before it builds, and /pylon shows the rest.");
	} catch {
		ui.notify(`Pylon cannot write to ${dirname(marker)}. /pylon doctor has the fix.`, "warning");
	}
}
