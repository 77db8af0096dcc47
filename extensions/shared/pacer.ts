import { setImmediate as breathe } from "node:timers/promises";

/** Returns a function to await in a long loop of synchronous work, so that Pi keeps drawing. */
export function pacer(): () => Promise<void> | undefined {
	let since = performance.now();
	return () => {
		if (performance.now() - since < 10) return undefined;
		since = performance.now();
		return breathe();
	};
}
