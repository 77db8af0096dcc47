export {};

declare module "../bus.ts" {
	interface Questions {
		/** Whether plan mode is on, in which nothing may be changed. */
		"plan.readOnly": () => boolean;
	}
}
