import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type Database from "better-sqlite3";
import { codeOf } from "../../shared/text.ts";
import type { Shape } from "./file.ts";

export interface Origin {
	database: string;
	sql: string;
}

export interface Result extends Shape, Origin {
	handle: string;
	alias: string | null;
	at: number;
	path: string;
}

type Row = Origin & { id: number; at: number; alias: string | null; file: string; shape: string };

const HOUR_MS = 3_600_000;
const MOST_BYTES = 2e9;

/** Windows keeps a file that another Pi is reading. It is unlisted by then, so `tidy` gets it later. */
function remove(path: string): void {
	try {
		rmSync(path, { force: true });
	} catch (error) {
		if (codeOf(error) !== "EBUSY" && codeOf(error) !== "EPERM") throw error;
	}
}

/** The project's stored results. */
export class Handles {
	private readonly catalog: Database.Database;
	private readonly folder: string;

	constructor(catalog: Database.Database, folder: string) {
		this.catalog = catalog;
		this.folder = join(folder, "results");
	}

	newPath(): string {
		return join(this.folder, `${randomUUID()}.sqlite`);
	}

	add(path: string, shape: Shape, { database, sql }: Origin, keepHours: number): Result {
		const at = Date.now();
		const { lastInsertRowid } = this.catalog
			.prepare("INSERT INTO results (at, expires, file, database, sql, shape) VALUES (?, ?, ?, ?, ?, ?)")
			.run(at, at + keepHours * HOUR_MS, path.slice(this.folder.length + 1), database, sql, JSON.stringify(shape));
		// As of its birth, so that its own file is still there for the preview.
		this.expire(at);
		return { ...shape, database, sql, path, handle: `q_${lastInsertRowid}`, alias: null, at };
	}

	private select(condition: string, ...values: unknown[]): Result[] {
		return this.catalog
			.prepare<unknown[], Row>(`SELECT * FROM results WHERE expires > ? AND (${condition}) ORDER BY id DESC`)
			.all(Date.now(), ...values)
			.map(({ id, file, shape, ...row }) => ({
				...row,
				...JSON.parse(shape),
				handle: `q_${id}`,
				path: join(this.folder, file),
			}));
	}

	/** The newest first. */
	list(): Result[] {
		return this.select("1");
	}

	get(name: string): Result {
		const [result] = this.select("id = ? OR alias = ?", /^q_(\d+)$/i.exec(name)?.[1] ?? null, name);
		if (!result || !existsSync(result.path))
			throw new Error(`There is no result ${name}, or it has expired. Run the query again.`);
		return result;
	}

	alias(name: string, alias: string): Result {
		if (!/^(?!q_\d+$)[\p{L}\d_.-]{1,60}$/iu.test(alias))
			throw new Error("An alias is one word of up to 60 characters, unlike q_1.");
		const { handle } = this.get(name);
		this.catalog.transaction(() => {
			this.catalog.prepare("UPDATE results SET alias = NULL WHERE alias = ?").run(alias);
			this.catalog.prepare("UPDATE results SET alias = ? WHERE id = ?").run(alias, handle.slice(2));
		})();
		return this.get(handle);
	}

	/** Deletes what has expired, and the oldest results once the newer ones fill the store. */
	expire(now = Date.now()): void {
		const crowdedOut = `SELECT id FROM (
			SELECT id, sum(shape ->> 'bytes') OVER (ORDER BY id DESC) - (shape ->> 'bytes') AS newer FROM results) WHERE newer > ?`;
		const gone = this.catalog.prepare<unknown[], string>(
			`DELETE FROM results WHERE expires <= ? OR id IN (${crowdedOut}) RETURNING file`,
		);
		for (const file of gone.pluck().all(now, MOST_BYTES)) remove(join(this.folder, file));
	}

	/** Also deletes the files of queries that a crash cut short. None runs for longer than an hour. */
	tidy(): void {
		this.expire();
		const listed = new Set(this.list().map(({ path }) => path));
		for (const path of existsSync(this.folder) ? readdirSync(this.folder).map((name) => join(this.folder, name)) : []) {
			const changed = listed.has(path) ? undefined : statSync(path, { throwIfNoEntry: false })?.mtimeMs;
			if (changed && changed < Date.now() - 2 * HOUR_MS) remove(path);
		}
	}
}
