// A project's catalog: its profiles, its results and its receipts. The rows of each result are in a file beside it.
import { homedir } from "node:os";
import { join } from "node:path";
import type Database from "better-sqlite3";
import { resolveToolPath } from "../shared/file-changes.ts";
import { repositoryKey } from "../shared/repository-key.ts";
import { openDatabase } from "../shared/sqlite.ts";
import { storePath } from "../shared/store-path.ts";

const FORMAT = 1;
const SCHEMA = `
	CREATE TABLE profiles (name TEXT PRIMARY KEY, source TEXT NOT NULL);
	CREATE TABLE results (
		id INTEGER PRIMARY KEY AUTOINCREMENT, at INTEGER NOT NULL, expires INTEGER NOT NULL, alias TEXT UNIQUE,
		file TEXT NOT NULL, database TEXT NOT NULL, sql TEXT NOT NULL, shape TEXT NOT NULL);
	CREATE TABLE receipts (
		id INTEGER PRIMARY KEY AUTOINCREMENT, at INTEGER NOT NULL, pid INTEGER NOT NULL, database TEXT NOT NULL,
		sql TEXT NOT NULL, outcome TEXT NOT NULL, rows INTEGER, key TEXT, fingerprint TEXT);
	CREATE INDEX receipts_by_key ON receipts (key)`;

export const storeHome = (): string =>
	process.env.STQL_HOME ? resolveToolPath(process.env.STQL_HOME, homedir()) : storePath("stateql");

export const storeFolder = (cwd: string): string => join(storeHome(), repositoryKey(cwd));

/** A receipt must survive a power cut, and with a log that takes one wait for the disk, not three. */
export const openCatalog = (folder: string): Database.Database =>
	openDatabase(join(folder, "catalog.sqlite"), FORMAT, SCHEMA).exec(
		"PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
	);
