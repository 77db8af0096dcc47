// Threads parse during a large build. They end with it.
import { on } from "node:events";
import { parentPort, Worker } from "node:worker_threads";
import { digestAll, type Source } from "./source.ts";

/** Runs `work` with a `digestAll` that has a thread of its own: twice, so that the thread's next batch is waiting. */
export async function withThread(work: (digestBatch: typeof digestAll) => Promise<void>): Promise<void> {
	const thread = new Worker(new URL(import.meta.url));
	const answers = on(thread, "message", { close: ["exit"] });
	async function digestBatch(sources: Source[]) {
		thread.postMessage(sources);
		return (await answers.next()).value[0];
	}
	try {
		await Promise.all([work(digestBatch), work(digestBatch)]);
	} finally {
		await thread.terminate();
	}
}

if (parentPort) {
	for await (const [sources] of on(parentPort, "message")) parentPort.postMessage(await digestAll(sources));
}
