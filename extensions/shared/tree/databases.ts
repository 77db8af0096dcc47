// SQLite keeps part of a database in files beside it. To write one of them alone, or under an open connection, loses rows.
import type { Stats } from "node:fs";

const SIDECARS = ["-wal", "-journal", "-shm"];
const SIDECAR = new RegExp(`(${SIDECARS.join("|")})$`);
const SMALLEST_PAGE = 512;

type Look = (path: string) => Stats | undefined;

const mayBeDatabase = (stats: Stats | undefined) => Boolean(stats?.isFile() && stats.size % SMALLEST_PAGE === 0);

/** The database that `path` lies beside, if its name is that of such a file. */
export const databaseOf = (path: string): string | undefined =>
	SIDECAR.test(path) ? path.replace(SIDECAR, "") : undefined;

/** Whether it is no part of the project: shared memory, which every reader changes, or the log of an ignored database. */
export function isStraySidecar(path: string, look: Look, listed: Map<string, boolean>): boolean {
	const database = databaseOf(path);
	if (database === undefined || !mayBeDatabase(look(database))) return false;
	return path.endsWith("-shm") || !listed.has(database);
}

/** Whether `path` is, or lies beside, a database that is open or was not closed. */
export function isInUse(path: string, look: Look): boolean {
	const database = databaseOf(path) ?? path;
	return mayBeDatabase(look(database)) && SIDECARS.some((suffix) => look(database + suffix));
}
