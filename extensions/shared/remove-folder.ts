import { once } from "node:events";
import { Worker } from "node:worker_threads";

const REMOVE = `process.getBuiltinModule("node:fs/promises")
	.rm(process.getBuiltinModule("node:worker_threads").workerData, { recursive: true, force: true, maxRetries: 3 })`;

/** Removes a folder of any size. In a thread, since `rm` starts on all its files at once and so holds the event loop. */
export async function removeFolder(path: string): Promise<void> {
	await once(new Worker(REMOVE, { eval: true, workerData: path, execArgv: [] }), "exit");
}
