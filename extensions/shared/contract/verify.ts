import type { Verification } from "../records/verification.ts";

declare module "../bus.ts" {
	interface Questions {
		/** The state of the checks on the working tree as it is now. */
		"verify.state": () => Verification["state"];
	}
}
