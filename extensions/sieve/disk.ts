import { readFileSync, statSync } from "node:fs";

const LARGEST_FILE = 4 << 20;

/** A regular file's bytes, unless it is too large or cannot be read: then nothing is known about it. */
export function readIfSmall(path: string): Buffer | undefined {
	try {
		const stats = statSync(path);
		return stats.isFile() && stats.size <= LARGEST_FILE ? readFileSync(path) : undefined;
	} catch (error) {
		if (error instanceof Error && "syscall" in error) return undefined;
		throw error;
	}
}
