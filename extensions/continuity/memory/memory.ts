import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Host } from "../../shared/capability.ts";
import { report } from "../../shared/ui/show.ts";
import { openContinuitySettings } from "../settings.ts";
import { createDelivery, type Delivery, type Source } from "./delivery.ts";
import { trackLibrary } from "./library.ts";

export type Memory = ReturnType<typeof createMemory>;

/** The notes of this project and user, and their delivery. */
export function createMemory(host: Host) {
	const settings = openContinuitySettings(host);
	const library = trackLibrary(host.ctx.cwd);
	const reported = new Set<string>();
	const isOn = async () => (await settings.get())["memory.enabled"];

	const source: Source = {
		parseShell: (command, cwd) => host.bus.ask("guard.parse", command, cwd),
		mask: () => host.bus.ask("guard.masker"),
		async notes() {
			if (!(await isOn())) return [];
			const { notes, problems } = library();
			const unreported = problems.filter((problem) => !reported.has(problem));
			for (const problem of unreported) reported.add(problem);
			if (unreported.length) await report(host, { title: unreported.slice(0, 5).join("\n"), tone: "warning" });
			return notes;
		},
	};

	return {
		library,
		isOn,
		setOn: (on: boolean) => settings.set("memory.enabled", on),
		delivery: createDelivery(host.pi, host.ctx, source),
		deliveryFor: (pi: ExtensionAPI, ctx: ExtensionContext): Delivery => createDelivery(pi, ctx, source),
	};
}
