import { readFileSync } from "node:fs";
import type { Server } from "../connect/target.ts";
import type { Cell } from "../results/cells.ts";
import type { Sink } from "../results/file.ts";
import type { Parameter, Statement } from "../sql/statement.ts";
import type { Dialect } from "../sql/tokens.ts";

/** One open connection to a database. It does one thing at a time. */
export interface Driver {
	dialect: Dialect;
	/** Queries that list the tables, then their columns, keys and indexes, as rows of a table's name and a text. */
	catalog: Record<"tables" | "columns" | "keys" | "indexes", string>;
	/** Runs it where the engine allows no change, and stops when the sink is full. */
	read(statement: Statement, params: Parameter[], sink: Sink): Promise<void>;
	/** Returns how many rows it affected, where the engine tells. */
	write(statement: Statement, params: Parameter[], sink: Sink): Promise<number | undefined>;
	control(verb: "BEGIN" | "COMMIT" | "ROLLBACK"): Promise<void>;
	/** Throws when the connection is lost. */
	inTransaction(): Promise<boolean>;
	/** The tables among `names` whose changes no rollback undoes. */
	untransactional?(names: string[]): Promise<string[]>;
	/** Has the server stop what is running. SQLite cannot be told: its process is ended instead. */
	cancel?(): Promise<void>;
	close(): Promise<void>;
}

export interface Access {
	readOnly: boolean;
	password?: string;
}

export const CONNECT_TIMEOUT_MS = 10_000;

/** The `code` of an error that a password may cure. */
export const NEEDS_PASSWORD = "NEEDS_PASSWORD";

export const tlsOptions = ({ tls, ca }: Server) =>
	tls === "off" ? undefined : { rejectUnauthorized: tls === "verify", ca: ca && readFileSync(ca, "utf8") };

export async function collect(produce: (sink: Sink) => Promise<unknown>): Promise<Cell[][]> {
	const rows: Cell[][] = [];
	await produce({ start: () => undefined, add: (row) => rows.push(row) > 0 });
	return rows;
}
