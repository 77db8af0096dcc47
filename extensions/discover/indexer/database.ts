import { existsSync, rmSync, statSync } from "node:fs";
import type Database from "better-sqlite3";
import { openDatabase } from "../../shared/sqlite.ts";
import type { Declaration } from "../parse/declarations.ts";

/** Raise it when the tables, the tokens or what counts as a declaration change. */
const VERSION = 3;
const SCHEMA = `
	CREATE TABLE contents (
		row INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, grammar TEXT, skipped TEXT, names TEXT NOT NULL,
		unparsed INTEGER NOT NULL
	);
	CREATE TABLE declarations (row INTEGER PRIMARY KEY, list TEXT NOT NULL);
	CREATE VIRTUAL TABLE words USING fts5(tokens, content='', contentless_delete=1, detail=none, tokenize=ascii);
	INSERT INTO words (words, rank) VALUES ('automerge', 16);
	CREATE TABLE projects (root TEXT PRIMARY KEY, used INTEGER NOT NULL, rows TEXT NOT NULL);
	CREATE TABLE removal (at INTEGER NOT NULL);
	INSERT INTO removal VALUES (unixepoch() * 1000)`;

export const DAY_MS = 24 * 60 * 60 * 1000;
const PROJECTS_KEPT_MS = 30 * DAY_MS;

/** What is known of some bytes, whichever files hold them. */
export interface Content {
	row: number;
	grammar: string | null;
	skipped: string | null;
	/** The names that it declares, each followed by a line feed. */
	names: string;
	/** 1 while parsing is left until a query needs it. `names` then has every name that it might declare. */
	unparsed: number;
}

/** Content that is not stored yet. */
export interface Digest extends Omit<Content, "row"> {
	key: string;
	/** A line of JSON for each of the names: the rest of its `Declaration`. */
	list: string;
	tokens: string;
}

/** A missing table, or a full-text table that cannot be read, is a plain SQLITE_ERROR. */
export const isDamage = (error: unknown): boolean =>
	/^SQLITE_(CORRUPT|NOTADB|ERROR$)/.test((error as { code?: string }).code ?? "");

export function removeDatabase(path: string): void {
	for (const end of ["-wal", "-shm", ""]) rmSync(path + end, { force: true });
}

function open(path: string): Database.Database {
	try {
		return openDatabase(path, VERSION, SCHEMA, { cache: true });
	} catch (error) {
		const { cause } = error as Error;
		if (!isDamage(cause) && !(cause instanceof RangeError)) throw error;
		removeDatabase(path);
		return openDatabase(path, VERSION, SCHEMA, { cache: true });
	}
}

/** The cache that all projects and Pi processes on this machine share. */
export class Contents {
	readonly #path: string;
	readonly #database: Database.Database;
	readonly #statements = new Map<string, Database.Statement>();

	constructor(path: string) {
		this.#path = path;
		this.#database = open(path);
	}

	#sql(text: string): Database.Statement {
		const statement = this.#statements.get(text) ?? this.#database.prepare(text);
		this.#statements.set(text, statement);
		return statement;
	}

	get bytes(): number {
		const sizeOf = (end: string) => statSync(this.#path + end, { throwIfNoEntry: false })?.size ?? 0;
		return sizeOf("") + sizeOf("-wal");
	}

	/** When rows were last removed, by any process. What was looked up before then may be gone. */
	get removedAt(): number {
		return this.#sql("SELECT at FROM removal").pluck().get() as number;
	}

	find(key: string): Content | undefined {
		return this.#sql("SELECT row, grammar, skipped, names, unparsed FROM contents WHERE key = ?").get(key) as
			| Content
			| undefined;
	}

	#insert({ key, grammar, skipped, names, unparsed, list, tokens }: Digest): Content {
		const insert = this.#sql("INSERT INTO contents (key, grammar, skipped, names, unparsed) VALUES (?, ?, ?, ?, ?)");
		const row = Number(insert.run(key, grammar, skipped, names, unparsed).lastInsertRowid);
		this.#sql("INSERT INTO declarations VALUES (?, ?)").run(row, list);
		this.#sql("INSERT INTO words (rowid, tokens) VALUES (?, ?)").run(row, tokens);
		// Read back, the names no longer hold on to the text that they were cut from.
		return this.find(key) as Content;
	}

	/** Stores what another process has not stored meanwhile, and returns all of it by key. */
	add(digests: Digest[]): Map<string, Content> {
		const addAll = () => new Map(digests.map((it) => [it.key, this.find(it.key) ?? this.#insert(it)]));
		return digests.length > 0 ? this.#database.transaction(addAll).immediate() : new Map();
	}

	/** Stores the declarations of content that was `unparsed`. */
	complete({ row }: Content, { names, list }: Digest): void {
		const update = () => {
			this.#sql("UPDATE contents SET names = ?, unparsed = 0 WHERE row = ?").run(names, row);
			this.#sql("UPDATE declarations SET list = ? WHERE row = ?").run(list, row);
		};
		this.#database.transaction(update).immediate();
	}

	declarations({ row, names }: Content, isWanted: (name: string) => boolean = Boolean): Declaration[] {
		const list = this.#sql("SELECT list FROM declarations WHERE row = ?").pluck().get(row) as string | undefined;
		const lines = list?.split("\n") ?? [];
		const declarations: Declaration[] = [];
		for (const [index, name] of names.split("\n").entries()) {
			const line = lines[index];
			if (!line || !isWanted(name)) continue;
			const [kind, container, signature, start, end] = JSON.parse(line);
			declarations.push({ name, kind, container, signature, start, end });
		}
		return declarations;
	}

	/** The rows, of any project, that an FTS query matches. */
	matching(query: string): Set<number> {
		return new Set(this.#sql("SELECT rowid FROM words WHERE words MATCH ?").pluck().all(query) as number[]);
	}

	/** Notes what a project uses, so that pruning keeps it. */
	keep(root: string, rows: number[]): void {
		this.#sql("INSERT OR REPLACE INTO projects VALUES (?, ?, ?)").run(root, Date.now(), JSON.stringify(rows));
	}

	remove(rows: number[]): void {
		const removeAll = () => {
			for (const table of ["contents", "declarations", "words"]) {
				for (const row of rows) this.#sql(`DELETE FROM ${table} WHERE rowid = ?`).run(row);
			}
			this.#sql("UPDATE removal SET at = max(at + 1, ?)").run(Date.now());
		};
		this.#database.transaction(removeAll).immediate();
	}

	/** Drops projects that are gone or long unused, then the contents of no project. Returns how many those were. */
	prune(): number {
		for (const { root, used } of this.#sql("SELECT root, used FROM projects").all() as {
			root: string;
			used: number;
		}[]) {
			const isKept = existsSync(root) && Date.now() - used < PROJECTS_KEPT_MS;
			if (!isKept) this.#sql("DELETE FROM projects WHERE root = ?").run(root);
		}
		const unused = "SELECT row FROM contents EXCEPT SELECT value FROM projects, json_each(projects.rows)";
		const rows = this.#sql(unused).pluck().all() as number[];
		this.remove(rows);
		return rows.length;
	}

	/** Gives free space back to the disk. */
	shrink(): void {
		this.#database.exec("INSERT INTO words (words) VALUES ('optimize'); VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
	}

	close(): void {
		this.#database.close();
	}
}
