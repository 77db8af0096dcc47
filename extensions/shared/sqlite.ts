import { chmodSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";

/**
 * Opens one of Pylon's own databases, private to the user and safe to share between Pi processes. A new one gets
 * `schema`; one of another format version is refused, untouched.
 */
export function openDatabase(path: string, version: number, schema: string): Database.Database {
	mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
	const database = new Database(path, { timeout: 5000 });
	try {
		const stored = () => database.pragma("user_version", { simple: true });
		if (stored() === 0) {
			const create = database.transaction(
				() => stored() === 0 && database.exec(`${schema}; PRAGMA user_version = ${version}`),
			);
			create.immediate();
			chmodSync(path, 0o600);
		}
		if (stored() !== version) throw new Error(`its format is version ${stored()}, and this Pylon reads ${version}`);
		return database;
	} catch (cause) {
		database.close();
		throw new Error(`Cannot open ${path}: ${(cause as Error).message}.`, { cause });
	}
}
