/** The `details` of a custom message that starts a run. Timeline shows `cause` where it would show the prompt. */
export interface RunCause {
	cause?: string;
}

declare module "../bus.ts" {
	interface Facts {
		/** Files have changed by a route other than the agent's tools: a restore, a child or a job. `paths` are those known. */
		"files.changed": { paths: string[] };
	}
	interface Questions {
		/** Takes a checkpoint now, and says whether it did. */
		"timeline.checkpoint": (reason: string) => boolean;
		/** Of these absolute paths, the files whose present bytes a checkpoint holds. */
		"timeline.holds": (paths: string[]) => string[];
	}
}
