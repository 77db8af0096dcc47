import { EventEmitter } from "node:events";
import type { JobState } from "../shared/contract/heartbeat.ts";
import { runProcessTree } from "../shared/process-tree.ts";
import { formatDuration, messageOf } from "../shared/text.ts";
import { Log } from "./log.ts";
import { matcherFor } from "./pattern.ts";

/** A pattern may straddle two pieces of output. */
const OVERLAP = 1000;

export interface Launch {
	/** What the shell gets: the command inside its sandbox. */
	wrapped: string;
	cwd: string;
	shellPath?: string;
	ready?: string;
	timeoutSeconds: number;
	/** Guard looks at what the job left behind, and explains a failure that the sandbox caused. */
	finish(output: string, failed: boolean): Promise<string | undefined>;
}

/** One background command. It knows nothing of the Pi session, so it can outlast a reload. */
export class Job extends EventEmitter<{ output: [from: number]; change: [] }> {
	readonly id: number;
	readonly command: string;
	readonly todo: number | undefined;
	readonly log = new Log();
	state: JobState = "running";
	isReady = false;
	/** How much the model has been told, and whether the user has looked at a failure. */
	told = { position: 0, ready: false, end: false };
	acknowledged = false;
	readonly #startedAt = Date.now();
	#ending?: { at: number; cause: string };
	#stoppedFor?: "cancelled" | "timed out";
	readonly #stopper = new AbortController();

	constructor(id: number, command: string, todo?: number) {
		super();
		this.setMaxListeners(0);
		[this.id, this.command, this.todo] = [id, command, todo];
	}

	/** Such as "ready · 12.0s" or "exit 1 · 3m 5s". */
	get standing(): string {
		const what = this.#ending?.cause ?? (this.isReady ? "ready" : "running");
		return `${what} · ${formatDuration((this.#ending?.at ?? Date.now()) - this.#startedAt)}`;
	}

	start(launch: Launch): void {
		const end = (cause: string) => {
			this.#ending = { at: Date.now(), cause: this.#stoppedFor ?? cause };
			if (this.#stoppedFor === "cancelled") this.state = "cancelled";
			else this.state = this.#ending.cause === "exit 0" ? "succeeded" : "failed";
			this.emit("change");
		};
		this.#run(launch).then(end, (error) => end(messageOf(error)));
		if (!launch.ready) return;
		void this.waitFor(launch.ready).then((found) => {
			this.isReady = found;
			if (found) this.emit("change");
		});
	}

	async #run({ wrapped, cwd, shellPath, timeoutSeconds, finish }: Launch): Promise<string> {
		const onOutput = (text: string) => {
			const from = this.log.length;
			this.log.append(text);
			this.emit("output", from);
		};
		const deadline = setTimeout(() => this.stop("timed out"), timeoutSeconds * 1000);
		const running = runProcessTree(wrapped, { cwd, shellPath, onOutput, signal: this.#stopper.signal });
		const code = await running.finally(() => clearTimeout(deadline));
		const note = await finish(this.log.from(this.log.length - 8000), code !== 0);
		if (note) this.log.append(`\n${note}\n`);
		return `exit ${code}`;
	}

	/** Ends all its processes, and resolves when they are gone. */
	async stop(reason: "cancelled" | "timed out" = "cancelled"): Promise<void> {
		this.#stoppedFor ??= reason;
		this.#stopper.abort();
		await this.waitFor();
	}

	/** Resolves when the job ends or `signal` aborts, or with true when `pattern` shows in output not yet told. */
	waitFor(pattern?: string, signal?: AbortSignal): Promise<boolean> {
		const matches = pattern ? matcherFor(pattern) : undefined;
		const since = this.told.position;
		return new Promise((resolve) => {
			const check = (from = this.log.length) => {
				const found = matches?.(this.log.from(Math.max(since, from - OVERLAP))) ?? false;
				if (!found && this.state === "running" && !signal?.aborted) return;
				this.off("output", check).off("change", check);
				resolve(found);
			};
			this.on("output", check).on("change", check);
			signal?.addEventListener("abort", () => check());
			check(since);
		});
	}
}
