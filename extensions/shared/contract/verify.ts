import type { Verification } from "../records/verification.ts";
import type { Asker } from "./guard.ts";

/** `not-needed`: no check has passed on this tree, but nothing other than prose has changed. */
export type VerifyState = Verification["state"] | "not-needed";

export interface FolderRequest {
	root: string;
	/** Its files, as a tree of the project's store. Without it, only the checks at `root` are found. */
	tree?: string;
	/** The paths whose checks are wanted. Default: the whole project's. */
	changed?: string[];
	/** Checks to run instead of those, if the project has any of them. */
	names?: string[];
	/** Who runs them, for Guard. */
	place: Asker;
	env?: Record<string, string>;
	signal: AbortSignal;
}

export interface FolderVerdict {
	/** A `failure` has the cause on its first line, and then the failing part of the log. */
	results: { name: string; failure?: string }[];
	/** Why there are no results, as a sentence. */
	notRun?: string;
}

declare module "../bus.ts" {
	interface Questions {
		/** The state of the checks on the working tree as it is now. */
		"verify.state": () => VerifyState;
		/** Finds and runs the checks in a folder, such as a copy of the project, and records nothing. */
		"verify.folder": (request: FolderRequest) => FolderVerdict;
	}
}
