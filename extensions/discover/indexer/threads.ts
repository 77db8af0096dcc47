// Threads parse during a large build. They end with it.
import { once } from "node:events";
import { constants, setPriority } from "node:os";
import { parentPort, Worker } from "node:worker_threads";
import { digestAll, type Source } from "./source.ts";

/** Runs `work` with a `digestAll` that has a thread of its own. */
export async function withThread(work: (digestBatch: typeof digestAll) => Promise<void>): Promise<void> {
	const thread = new Worker(new URL(import.meta.url));
	try {
		await work(async (sources) => {
			thread.postMessage(sources);
			return (await once(thread, "message"))[0];
		});
	} finally {
		await thread.terminate();
	}
}

// With every core parsing, Pi would have to wait for one in order to draw.
if (parentPort) setPriority(constants.priority.PRIORITY_LOW);
parentPort?.on("message", async (sources: Source[]) => parentPort?.postMessage(await digestAll(sources)));
