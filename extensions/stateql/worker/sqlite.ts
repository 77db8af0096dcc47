import Database from "better-sqlite3";
import type { Cell } from "../results/cells.ts";
import type { Sink } from "../results/file.ts";
import { notARead, type Parameter, ROW_WRITES, type Statement } from "../sql/statement.ts";
import type { Access, Driver } from "./driver.ts";

const TABLES = "(SELECT * FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*') AS t";
// Asking for the columns of a broken view, or of a table whose module is missing, would fail the whole query.
const PLAIN_TABLES =
	"(SELECT * FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*') AS t";

const CATALOG = {
	tables: `SELECT name, iif(rootpage > 0, '', sql) FROM ${TABLES} ORDER BY name`,
	columns: `SELECT t.name, trim(c.name || ' ' || c.type) || iif(c."notnull", ' NOT NULL', '') || coalesce(' DEFAULT ' || c.dflt_value, '')
		FROM ${PLAIN_TABLES}, pragma_table_xinfo(t.name) AS c ORDER BY c.cid`,
	keys: `SELECT t.name, 'PRIMARY KEY (' || group_concat(c.name, ', ' ORDER BY c.pk) || ')'
		FROM ${PLAIN_TABLES}, pragma_table_info(t.name) AS c WHERE c.pk GROUP BY t.name
		UNION ALL SELECT t.name, 'FOREIGN KEY (' || group_concat(k."from", ', ' ORDER BY k.seq) || ') REFERENCES ' || k."table"
			|| coalesce('(' || group_concat(k."to", ', ' ORDER BY k.seq) || ')', '') || iif(k.on_delete = 'NO ACTION', '', ' ON DELETE ' || k.on_delete)
		FROM ${PLAIN_TABLES}, pragma_foreign_key_list(t.name) AS k GROUP BY t.name, k.id`,
	indexes: `SELECT t.name, iif(i."unique", 'UNIQUE ', 'INDEX ') || i.name || ' ('
			|| (SELECT group_concat(coalesce(name, 'expression'), ', ') FROM pragma_index_info(i.name)) || ')' || iif(i.partial, ' partial', '')
		FROM ${PLAIN_TABLES}, pragma_index_list(t.name) AS i WHERE i.origin != 'pk'`,
};

/** A whole number is bound as an integer, or SQLite would store 1 in a text column as "1.0". */
function bindable(value: Parameter): Cell {
	if (typeof value === "boolean" || Number.isSafeInteger(value)) return BigInt(Number(value));
	return typeof value === "object" && value !== null ? JSON.stringify(value) : value;
}

/** The driver takes `?1` and `$1` for names. */
function bindings({ tokens }: Statement, params: Parameter[]): unknown {
	const values = params.map(bindable);
	const isNumbered = tokens.some(({ kind, text }) => kind === "parameter" && /^.\d/.test(text));
	return isNumbered ? Object.fromEntries(values.map((value, index) => [index + 1, value])) : values;
}

export function openSqlite(path: string, { readOnly }: Access): Driver {
	const database = new Database(path, { readonly: readOnly, fileMustExist: true }).defaultSafeIntegers();
	// Finds out whether it is a database at all, and undoes a write that was cut off.
	database.pragma("schema_version");

	function prepare({ sql }: Statement, reads: boolean) {
		database.pragma(`query_only = ${reads}`);
		return database.prepare<unknown[], Cell[]>(sql);
	}

	function rowsOf(prepared: ReturnType<typeof prepare>, values: unknown, sink: Sink) {
		sink.start(prepared.columns().map(({ name }) => ({ name, kind: "any" })));
		return prepared.raw().iterate(values);
	}

	return {
		dialect: { engine: "sqlite" },
		catalog: CATALOG,
		async read(statement, params, sink) {
			const prepared = prepare(statement, true);
			if (!prepared.reader) throw notARead("this statement gives no rows");
			for (const row of rowsOf(prepared, bindings(statement, params), sink)) if (!sink.add(row)) break;
		},
		async write(statement, params, sink) {
			const [prepared, values] = [prepare(statement, false), bindings(statement, params)];
			if (prepared.reader) for (const row of rowsOf(prepared, values, sink)) sink.add(row);
			else prepared.run(values);
			return ROW_WRITES.includes(statement.verb)
				? Number(database.prepare("SELECT changes()").pluck().get())
				: undefined;
		},
		control: async (verb) => void database.exec(`PRAGMA query_only = false; ${verb}`),
		inTransaction: async () => database.inTransaction,
		close: async () => void database.close(),
	};
}
