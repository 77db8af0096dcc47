import type { Verification } from "../records/verification.ts";

/** `not-needed`: no check has passed on this tree, but nothing other than prose has changed. */
export type VerifyState = Verification["state"] | "not-needed";

declare module "../bus.ts" {
	interface Questions {
		/** The state of the checks on the working tree as it is now. */
		"verify.state": () => VerifyState;
	}
}
