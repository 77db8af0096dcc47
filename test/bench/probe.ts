// An extension that measures the Pi it runs in. /probe reports the longest stall since it was last asked, and the heap.
import { monitorEventLoopDelay } from "node:perf_hooks";

export default function (pi) {
	const delays = monitorEventLoopDelay({ resolution: 2 });
	delays.enable();
	pi.registerCommand("probe", {
		async handler(probe, ctx) {
			const stallMs = delays.max / 1e6;
			globalThis.gc?.();
			ctx.ui.notify(JSON.stringify({ probe, stallMs, heapMb: process.memoryUsage().heapUsed / 1e6 }));
			await new Promise((resolve) => setTimeout(resolve, 10));
			delays.reset();
		},
	});
}
