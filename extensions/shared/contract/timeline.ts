export {};

declare module "../bus.ts" {
	interface Questions {
		/** Takes a checkpoint now, and says whether it did. */
		"timeline.checkpoint": (reason: string) => boolean;
		/** Of these absolute paths, the files whose present bytes a checkpoint holds. */
		"timeline.holds": (paths: string[]) => string[];
	}
}
