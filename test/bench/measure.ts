export const median = (values) => values.toSorted((one, other) => one - other)[values.length >> 1];

export async function time(action) {
	const started = performance.now();
	await action();
	return performance.now() - started;
}

export async function medianMs(runs, action) {
	const samples = [];
	for (let run = 0; run < runs; run++) samples.push(await time(() => action(run)));
	return median(samples);
}

export const ratio = (value, base) => +(value / base).toFixed(2);
