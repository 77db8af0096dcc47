// Playwright, undici and the parsers each hold up an event loop for longer than typing allows, so they run in threads.
import { SHARE_ENV, Worker } from "node:worker_threads";
import { STRIP_TYPES } from "../../shared/compile/outside-pi.ts";
import { until } from "../calls.ts";
import { openChannel, type Remote } from "./channel.ts";

/** What a thread's module exports: given the functions of its starter, it returns its own. */
type Serve = (starter: never) => object;

export class Thread<Served extends Serve> {
	readonly call: Remote<ReturnType<Served>>;
	readonly #worker: Worker;

	/** `module` is a path from Helios's folder. */
	constructor(module: string, functions: object = {}) {
		this.#worker = new Worker(new URL("./entry.ts", import.meta.url), {
			workerData: new URL(`../${module}`, import.meta.url).href,
			execArgv: STRIP_TYPES,
			// In a copy, names would depend on their letter case on Windows too.
			env: SHARE_ENV,
			resourceLimits: { maxOldGenerationSizeMb: 1024 },
		});
		this.call = openChannel(this.#worker, functions);
		this.#worker.on("error", ({ message }: Error) => this.call.$close(new Error(`Helios's thread failed: ${message}`)));
		this.#worker.on("exit", () => this.call.$close(new Error("Helios's thread has ended.")));
	}

	get hasEnded(): boolean {
		return this.call.$closed;
	}

	/** Ends the thread after one job, or as soon as `signal` aborts. */
	once<Value>(job: (call: Remote<ReturnType<Served>>) => Promise<Value>, signal?: AbortSignal): Promise<Value> {
		return until(signal, job(this.call)).finally(() => this.stop());
	}

	async stop(): Promise<void> {
		await this.#worker.terminate();
	}
}
