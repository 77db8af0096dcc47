/** The `details` of a custom message that starts a run. Timeline shows `cause` where it would show the prompt. */
export interface RunCause {
	cause?: string;
}

declare module "../bus.ts" {
	interface Facts {
		/** Timeline has written these files, by their paths in the project. */
		"timeline.restored": { paths: string[] };
	}
	interface Questions {
		/** Takes a checkpoint now, and says whether it did. */
		"timeline.checkpoint": (reason: string) => boolean;
		/** Of these absolute paths, the files whose present bytes a checkpoint holds. */
		"timeline.holds": (paths: string[]) => string[];
	}
}
