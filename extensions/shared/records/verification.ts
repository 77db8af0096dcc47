import { z } from "zod";

/** The outcome of the project's checks on one tree. The newest entry on the branch is the last word. */
export const VERIFICATION_ENTRY = "pylon.verification";

export const Verification = z.object({
	version: z.literal(1),
	/** `stale`: the files changed after the checks ran. `unverified`: they changed and no check has run. */
	state: z.enum(["passed", "failed", "stale", "unverified", "no-checks"]),
	/** The tree that is in this state. When it is `stale`, `checks` are those of an earlier one. */
	tree: z.string().optional(),
	/** The tree from which unverified changes are counted. */
	base: z.string().optional(),
	checks: z.array(
		z.object({
			name: z.string(),
			command: z.string(),
			passed: z.boolean(),
			/** The first lines of the failure, short enough for a summary. */
			failure: z.string().optional(),
		}),
	),
});
export type Verification = z.infer<typeof Verification>;
