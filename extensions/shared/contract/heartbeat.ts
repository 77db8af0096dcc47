export type JobState = "running" | "succeeded" | "failed" | "cancelled";

declare module "../bus.ts" {
	interface Facts {
		/** A background job started or ended. `todo` is the id of the todo that it is tied to. */
		"job.changed": { id: number; state: JobState; todo?: number };
	}
}
