import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { lock } from "proper-lockfile";
import writeFileAtomic from "write-file-atomic";

/** Runs `action` while no other Pi process or extension holds the lock on `path`. A dead holder's lock expires. */
export async function withLock<Result>(path: string, action: () => Result | Promise<Result>): Promise<Result> {
	mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
	const release = await lock(path, {
		realpath: false,
		stale: 5000,
		retries: { retries: 400, minTimeout: 5, maxTimeout: 50, randomize: true },
		// The default throws from a timer, which would end Pi after a laptop's sleep.
		onCompromised: (error) => process.emitWarning(`Pylon lost its lock on ${path}: ${error.message}`),
	});
	try {
		return await action();
	} finally {
		await release();
	}
}

/** Rewrites a file atomically and under its lock, so that no concurrent change is lost. A new file is private. */
export function updateFile(path: string, change: (bytes: Buffer | undefined) => string): Promise<void> {
	return withLock(path, () => {
		const before = existsSync(path) ? readFileSync(path) : undefined;
		return writeFileAtomic(path, change(before), before ? {} : { mode: 0o600 });
	});
}
