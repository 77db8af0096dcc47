// Filters, sorts, counts and summarises a stored result. It runs in the worker.
import Database from "better-sqlite3";
import { BRIEF_CELL, type Cell, type Column, clip, columnIndex, instantKey, NUMERAL, numberKey } from "./cells.ts";
import { type Destination, readRows, type Shape, writeResult } from "./file.ts";

export interface Stored {
	path: string;
	columns: Column[];
}

export interface Condition {
	column: string;
	op: "=" | "!=" | "<" | "<=" | ">" | ">=" | "like";
	value?: unknown;
}

export interface Selection {
	where?: Condition[];
	/** Column names, each with an optional " desc". */
	sort?: string[];
}

const LAST = 2n ** 63n - 1n;

/** Loads the rows into a temporary database on disk, as the table `cells` with the columns `c0`, `c1`… */
function withCells<Value>({ path, columns }: Stored, use: (database: Database.Database) => Value): Value {
	const database = new Database("").defaultSafeIntegers();
	const key = (name: string, of: (text: string) => Cell) =>
		database.function(name, { deterministic: true }, (cell) => (cell === null ? null : of(String(cell))));
	try {
		key("number_key", numberKey);
		key("instant_key", (text) => instantKey(text) ?? (/^-| BC$/.test(text) ? -LAST : LAST));
		database.table("stored", {
			columns: columns.map((_, index) => `c${index}`),
			*rows() {
				yield* readRows(path);
			},
		});
		return use(database.exec("CREATE TABLE cells AS SELECT * FROM stored"));
	} finally {
		database.close();
	}
}

function keyOf(columns: Column[], index: number): string {
	const kind = columns[index]?.kind;
	return kind === "number" || kind === "instant" ? `${kind}_key(c${index})` : `c${index}`;
}

function test(columns: Column[], { column, op, value = null }: Condition): { sql: string; values: Cell[] } {
	const index = columnIndex(columns, column);
	const [cell, kind] = [`c${index}`, columns[index]?.kind];
	if (value === null) {
		if (op !== "=" && op !== "!=") throw new Error(`"${op}" needs a value. Only = and != take null.`);
		return { sql: `${cell} IS ${op === "=" ? "" : "NOT"} NULL`, values: [] };
	}
	const given = kind === "any" && typeof value === "boolean" ? Number(value) : value;
	const text = typeof given === "object" ? JSON.stringify(given) : String(given);
	if (op === "like") return { sql: `${cell} LIKE ?`, values: [text] };
	if (kind === "number" && !NUMERAL.test(text)) throw new Error(`${column} holds numbers, and "${text}" is not one.`);
	if (kind === "instant" && instantKey(text) === undefined) {
		throw new Error(`${column} holds times with zones. Give one like 2026-01-31 08:00+01, not "${text}".`);
	}
	if (kind === "number" || kind === "instant")
		return { sql: `${keyOf(columns, index)} ${op} ${kind}_key(?)`, values: [text] };
	const hex = /^x'((?:[\da-f]{2})*)'$/i.exec(text)?.[1];
	return {
		sql: `${cell} ${op} CASE typeof(${cell}) WHEN 'text' THEN ? WHEN 'blob' THEN ? ELSE ${NUMERAL.test(text) ? "CAST(? AS NUMERIC)" : "?"} END`,
		values: [text, hex === undefined ? Buffer.from(text) : Buffer.from(hex, "hex"), text],
	};
}

function whereClause(columns: Column[], conditions: Condition[] = []) {
	const tests = conditions.map((condition) => test(columns, condition));
	return { sql: ["1", ...tests.map(({ sql }) => sql)].join(" AND "), values: tests.flatMap(({ values }) => values) };
}

export function select(stored: Stored, { where, sort = [] }: Selection, to: Destination): Promise<Shape | undefined> {
	const { columns } = stored;
	const { sql, values } = whereClause(columns, where);
	const order = sort.map((term) => {
		const [, name = "", direction = ""] = /^(.*?)(?:\s+(asc|desc))?$/is.exec(term.trim()) ?? [];
		return `${keyOf(columns, columnIndex(columns, name))} ${direction} NULLS LAST`;
	});
	return writeResult(to, async (sink) =>
		withCells(stored, (database) => {
			const rows = database.prepare<Cell[], Cell[]>(`SELECT * FROM cells WHERE ${sql} ORDER BY ${[...order, "rowid"]}`);
			sink.start(columns);
			for (const row of rows.raw().iterate(...values)) if (!sink.add(row)) break;
		}),
	);
}

export function countRows(stored: Stored, where?: Condition[]): number {
	const { columns } = stored;
	const { sql, values } = whereClause(columns, where);
	return withCells(stored, (database) =>
		Number(database.prepare(`SELECT count(*) FROM cells WHERE ${sql}`).pluck().get(values)),
	);
}

export interface ColumnSummary {
	nulls: bigint;
	distinct: bigint;
	least: Cell;
	most: Cell;
	mean: number | null;
	commonest: Cell;
	times: bigint;
}

export function summarise(stored: Stored, indexes: number[]): ColumnSummary[] {
	const { columns } = stored;
	return withCells(stored, (database) =>
		indexes.map((index) => {
			const [cell, key] = [`c${index}`, keyOf(columns, index)];
			const isNumber = columns[index]?.kind === "number" ? "1" : `typeof(${cell}) IN ('integer', 'real')`;
			// Beside a lone min() or max(), SQLite takes the other columns from the row that has it.
			const sql = `WITH groups AS MATERIALIZED (
					SELECT ${key} AS key, ${cell} AS cell, count(*) AS times FROM cells WHERE ${cell} NOT NULL GROUP BY 1)
				SELECT nulls, mean, "distinct", least, most, commonest, times FROM
					(SELECT count(*) - count(${cell}) AS nulls, avg(${cell}) FILTER (WHERE ${isNumber}) AS mean FROM cells),
					(SELECT cell AS least, min(key), count(*) AS "distinct" FROM groups),
					(SELECT cell AS most, max(key) FROM groups),
					(SELECT cell AS commonest, max(times) AS times FROM groups)`;
			const summary = database.prepare(sql).get() as ColumnSummary;
			for (const name of ["least", "most", "commonest"] as const) summary[name] = clip(summary[name], BRIEF_CELL);
			return summary;
		}),
	);
}
