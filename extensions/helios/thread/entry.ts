// Where every thread starts.
import { enableCompileCache, flushCompileCache } from "node:module";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { openChannel } from "./channel.ts";

enableCompileCache();
const { serve } = await import(workerData);
// Node would write the cache at an orderly exit, which a thread does not get.
flushCompileCache();
const functions = {};
Object.assign(functions, serve(openChannel(parentPort as MessagePort, functions)));
