import { existsSync, readdirSync } from "node:fs";
import type { Host } from "../shared/capability.ts";
import type { Description, Health } from "../shared/contract/core.ts";
import { rescueFolder } from "./commit.ts";
import { patchTool, SETTINGS } from "./tools.ts";

export const describeEdit = ({ pi }: Host, taken: string[], numbered: boolean): Description => ({
	about: "Numbered, byte-safe edits and patches",
	settings: SETTINGS,
	health(): Health[] {
		if (existsSync(rescueFolder()) && readdirSync(rescueFolder()).length > 0) {
			const fix = `The old bytes are in ${rescueFolder()}. Compare, then delete them.`;
			return [{ state: "warning", text: "An edit was cut short", fix }];
		}
		const lost = ["read", "edit", patchTool.name].filter((name) => taken.includes(name));
		if (lost.length) {
			const fix = "To use Pylon's, switch that extension off in pi config.";
			return [{ state: "warning", text: `Another extension provides ${lost.join(" and ")}`, fix }];
		}
		const patches = pi.getActiveTools().includes(patchTool.name) ? "active" : "deferred";
		return [{ state: "ok", text: `line numbers ${numbered ? "on" : "off"} · apply_patch ${patches}` }];
	},
});
