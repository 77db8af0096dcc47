const SLICE_MS = 5;

/** Lets Pi read keys and draw. One immediate is not enough: after a file or pipe is read, it comes before either. */
export const pause = (): Promise<void> => new Promise((resolve) => setImmediate(setImmediate, resolve));

/** Returns a function to await in a long loop of synchronous work, which pauses when a slice of time is used up. */
export function pacer(): () => Promise<void> | undefined {
	let since = performance.now();
	return () => {
		if (performance.now() - since < SLICE_MS) return undefined;
		return pause().then(() => {
			since = performance.now();
		});
	};
}
