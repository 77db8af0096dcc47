import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** Someone other than the main agent who acts under Guard. */
export interface Asker {
	/** Who it is, as a card names them. */
	asker: string;
	/** The folder that counts as its project. Default: the session's project. */
	root?: string;
	/** Writes outside `root` are refused without a question, and nothing runs outside the sandbox. */
	confined?: boolean;
	/** Folders that it may read and never change, such as linked dependencies. */
	readOnly?: string[];
}

export interface CommandRequest extends Asker {
	command: string;
	cwd: string;
	signal?: AbortSignal;
}

/** `reason` is written for the model. */
export type Refusal = { allowed: false; reason: string };

export type Clearance =
	| {
			allowed: true;
			/** What to hand to the shell: the original inside its sandbox. */
			command: string;
			/**
			 * Call it when the command has ended. It asks about any hook or extension that the command planted, and
			 * returns what the model should be told of that, or of a failure that the sandbox caused.
			 */
			finish(output: string, failed: boolean): Promise<string | undefined>;
			/** For `guard.finish`. Only Guard looks inside. */
			receipt: object;
	  }
	| Refusal;

declare module "../bus.ts" {
	interface Questions {
		/** Judges a command that does not come through a tool call, and asks the user if need be. */
		"guard.clear": (request: CommandRequest) => Clearance;
		/** A clearance's `finish` for a job, which may outlast its call, and through a reload the Guard that cleared it. */
		"guard.finish": (receipt: object, output: string, failed: boolean) => string | undefined;
		/**
		 * The whole of Guard for a child session, as an extension for that session's loader: judging, sandbox, masking
		 * and the read-only shell of plan mode. Its cards appear in this session, and share its approvals.
		 */
		"guard.child": (child: Asker) => (pi: ExtensionAPI) => void;
		/** Asks the user before a web address that carries data is opened. A tool's `url` argument needs no call. */
		"guard.address": (request: { asker: string; url: string; signal?: AbortSignal }) => { allowed: true } | Refusal;
		/** What a shell command would run, wrappers and scripts seen through, and the absolute paths that it names. */
		"guard.parse": (command: string, cwd: string) => { calls: string[][]; paths: string[] };
		/** Whether Pylon may run the project's own programs. Asks the user once, if need be. */
		"guard.trust": (purpose: string, signal?: AbortSignal) => { trusted: true } | { trusted: false; reason: string };
		/**
		 * A function that masks secrets, for text that is stored or sent by a route other than a tool result. A text
		 * holds a secret if the function changes it. Give it whole lines.
		 */
		"guard.masker": () => (text: string) => string;
	}
}
