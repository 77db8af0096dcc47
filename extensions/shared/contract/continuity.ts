import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";

declare module "../bus.ts" {
	interface Questions {
		/** Whether plan mode is on, in which nothing may be changed. */
		"plan.readOnly": () => boolean;
		/** Whether a tool that can change things refuses that by itself in plan mode, and so need not be blocked. */
		[name: `plan.selfGuarded.${string}`]: () => boolean;
		/** An extension that holds a child session to plan mode, whenever that is on here. */
		"plan.forChild": () => ExtensionFactory;
		/** An extension that delivers the notes to a child session. */
		"memory.forChild": () => ExtensionFactory;
	}
}
