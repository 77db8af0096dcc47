import { parentPort, workerData } from "node:worker_threads";
import { cover, xwdToPng } from "./pixels.js";

const { xwd, png, boxes } = workerData;
parentPort?.postMessage(xwd ? xwdToPng(xwd) : cover(png, boxes));
