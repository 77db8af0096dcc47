import { type ChildProcess, fork } from "node:child_process";
import type { Socket } from "node:net";
import { fileURLToPath } from "node:url";
import { STRIP_TYPES } from "../shared/compile/outside-pi.ts";
import type { Message, Requests } from "./indexer/protocol.ts";

export class IndexerEnded extends Error {}

/** Pi's end of the indexer, which is a process so that its work and its memory are not Pi's. */
export class IndexerProcess {
	/** Why it no longer runs. */
	ended: Error | undefined;
	readonly #child: ChildProcess;
	readonly #waiting = new Map<number, PromiseWithResolvers<unknown>>();
	#requests = 0;

	constructor(signal: AbortSignal, onProgress: (percent: number) => void) {
		const entry = fileURLToPath(new URL("./indexer/main.ts", import.meta.url));
		this.#child = fork(entry, [], {
			execArgv: [...STRIP_TYPES, "--max-semi-space-size=8"],
			// The project's own NODE_OPTIONS, such as a loader or a debugger, are not for this process.
			env: { ...process.env, NODE_OPTIONS: "" },
			stdio: ["ignore", "ignore", "pipe", "ipc"],
			signal,
		});
		let log = "";
		this.#child.stderr?.on("data", (chunk) => {
			log = (log + chunk).slice(-4000);
		});
		const end = (cause: string) => {
			this.ended ??= new IndexerEnded(`The code indexer stopped: ${cause.replace(/\.$/, "")}. Use grep meanwhile.`);
			for (const { reject } of this.#waiting.values()) reject(this.ended);
			this.#waiting.clear();
			onProgress(100);
		};
		this.#child.on("error", (error) => end(error.message));
		this.#child.on("close", (code, killer) => end(/^\w*Error.*/m.exec(log)?.[0] ?? killer ?? `exit code ${code}`));
		this.#child.on("message", (message: Message) => {
			if ("percent" in message) return onProgress(message.percent);
			const waiter = this.#waiting.get(message.id);
			this.#waiting.delete(message.id);
			this.#holdPiOpen();
			if (message.error === undefined) waiter?.resolve(message.result);
			else waiter?.reject(new Error(message.error));
		});
		this.#holdPiOpen();
	}

	stop(): void {
		this.ended ??= new IndexerEnded("The code indexer was stopped.");
		this.#child.kill();
	}

	/** Only an awaited answer keeps Pi from exiting. */
	#holdPiOpen(): void {
		for (const handle of [this.#child, this.#child.channel, this.#child.stderr as Socket | null]) {
			handle?.[this.#waiting.size > 0 ? "ref" : "unref"]();
		}
	}

	ask<Name extends keyof Requests>(
		name: Name,
		...args: Parameters<Requests[Name]>
	): Promise<ReturnType<Requests[Name]>> {
		if (this.ended) return Promise.reject(this.ended);
		const [id, answer] = [++this.#requests, Promise.withResolvers<unknown>()];
		this.#waiting.set(id, answer);
		this.#holdPiOpen();
		// If the process is gone, its closing gives the better reason.
		this.#child.send({ id, name, args }, () => undefined);
		return answer.promise as Promise<ReturnType<Requests[Name]>>;
	}
}
