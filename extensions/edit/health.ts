import type { Host } from "../shared/capability.ts";
import type { Description, Health } from "../shared/contract/core.ts";
import { patchTool, SETTINGS } from "./tools.ts";

export const describeEdit = ({ pi }: Host, taken: string[], numbered: boolean): Description => ({
	about: "Numbered, byte-safe edits and patches",
	settings: SETTINGS,
	health(): Health[] {
		const lost = ["read", "edit", patchTool.name].filter((name) => taken.includes(name));
		if (lost.length) {
			const fix = "To use Pylon's, switch that extension off in pi config.";
			return [{ state: "warning", text: `Another extension provides ${lost.join(" and ")}`, fix }];
		}
		const patches = pi.getActiveTools().includes(patchTool.name) ? "active" : "deferred";
		return [{ state: "ok", text: `line numbers ${numbered ? "on" : "off"} · apply_patch ${patches}` }];
	},
});
