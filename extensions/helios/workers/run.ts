import { once } from "node:events";
import { Worker } from "node:worker_threads";

/** Runs work that would stall Pi in a thread of its own. The scripts are JavaScript, as they load outside Pi's loader. */
export async function inWorker<Answer>(script: "extract" | "picture", workerData: unknown, signal?: AbortSignal) {
	const worker = new Worker(new URL(`./${script}.js`, import.meta.url), {
		workerData,
		execArgv: [],
		resourceLimits: { maxOldGenerationSizeMb: 1024 },
	});
	try {
		return (await once(worker, "message", { signal }))[0] as Answer;
	} finally {
		await worker.terminate();
	}
}
