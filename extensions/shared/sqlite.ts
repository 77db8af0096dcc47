import { chmodSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";

/**
 * Opens one of Pylon's own databases, private to the user and safe to share between Pi processes. A new one gets
 * `schema`; one of another format version is refused, untouched, with a `RangeError` for a cause.
 *
 * A `cache` is read while others write, and may lose its last writes in a power cut. It waits long for its turn to
 * write, so it is not for Pi's own thread.
 */
export function openDatabase(path: string, version: number, schema: string, { cache = false } = {}): Database.Database {
	mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
	const database = new Database(path, { timeout: cache ? 60_000 : 5000 });
	try {
		const stored = () => database.pragma("user_version", { simple: true });
		if (stored() === 0) {
			const create = database.transaction(
				() => stored() === 0 && database.exec(`${schema}; PRAGMA user_version = ${version}`),
			);
			create.immediate();
			chmodSync(path, 0o600);
		}
		if (stored() !== version)
			throw new RangeError(`its format is version ${stored()}, and this Pylon reads ${version}`);
		if (cache)
			database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4000000");
		return database;
	} catch (cause) {
		database.close();
		throw new Error(`Cannot open ${path}: ${(cause as Error).message}.`, { cause });
	}
}
