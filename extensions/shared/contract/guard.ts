export interface CommandRequest {
	/** Who wants to run it, as a card names them. */
	asker: string;
	command: string;
	cwd: string;
	signal?: AbortSignal;
}

/** When allowed, `command` is what to hand to the shell: the original inside its sandbox. */
export type Clearance = { allowed: true; command: string } | { allowed: false; reason: string };

declare module "../bus.ts" {
	interface Questions {
		/** Judges a command that does not come through a tool call, and asks the user if need be. */
		"guard.clear": (request: CommandRequest) => Clearance;
		/** Whether Pylon may run the project's own programs. Asks the user once, if need be. */
		"guard.trust": (purpose: string, signal?: AbortSignal) => { trusted: true } | { trusted: false; reason: string };
		/** A function that masks secrets, for text that is stored or sent by a route other than a tool result. */
		"guard.masker": () => (text: string) => string;
	}
}
