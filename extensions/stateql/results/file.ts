// A result's file: one table, `cells`, with a column `c0`, `c1`… for each of the result's, in the order of its rowid.
import Database from "better-sqlite3";
import { openDatabase } from "../../shared/sqlite.ts";
import type { Cell, Column } from "./cells.ts";

export interface Shape {
	columns: Column[];
	rows: number;
	bytes: number;
	/** The limit at which rows were left out. */
	cut?: "rows" | "bytes";
}

/** Where a driver puts rows. */
export interface Sink {
	start(columns: Column[]): void;
	/** False once it takes no more. */
	add(row: Cell[]): boolean;
}

export interface Destination {
	path: string;
	maxRows: number;
	maxBytes: number;
}

const FORMAT = 1;
// An INSERT of many rows is several times faster than one for each.
const BATCH_CELLS = 500;
const BATCH_BYTES = 1 << 20;

export const sizeOf = (row: Cell[]): number =>
	row.reduce<number>(
		(sum, cell) => sum + (typeof cell === "string" || Buffer.isBuffer(cell) ? Buffer.byteLength(cell) + 1 : 8),
		0,
	);

export function createFile(path: string, width: number): Database.Database {
	const file = openDatabase(
		path,
		FORMAT,
		`CREATE TABLE cells (${Array.from({ length: width }, (_, index) => `c${index}`)})`,
	);
	// A file counts only once the catalog lists it, so a half-written one needs no journal.
	file.unsafeMode().exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -2000; BEGIN");
	return file;
}

/** Streams what `produce` yields into a file. A statement without columns has no shape, and makes no file. */
export async function writeResult(
	to: Destination,
	produce: (sink: Sink) => Promise<unknown>,
): Promise<Shape | undefined> {
	const shape: Shape = { columns: [], rows: 0, bytes: 0 };
	const inserts = new Map<number, Database.Statement>();
	let file: Database.Database | undefined;
	let [batch, flushedBytes]: [Cell[], number] = [[], 0];

	function flush() {
		if (!file || batch.length === 0) return;
		const tuple = () => `(${shape.columns.map(() => "?")})`;
		const insert =
			inserts.get(batch.length) ??
			file.prepare(`INSERT INTO cells VALUES ${Array(batch.length / shape.columns.length).fill(tuple())}`);
		inserts.set(batch.length, insert);
		insert.run(batch);
		[batch, flushedBytes] = [[], shape.bytes];
	}

	try {
		await produce({
			start(columns) {
				shape.columns = columns;
				if (columns.length) file = createFile(to.path, columns.length);
			},
			add(row) {
				const bytes = shape.bytes + sizeOf(row);
				shape.cut ??= shape.rows === to.maxRows ? "rows" : bytes > to.maxBytes ? "bytes" : undefined;
				if (shape.cut) return false;
				shape.rows++;
				shape.bytes = bytes;
				for (const cell of row) batch.push(cell);
				if (batch.length >= BATCH_CELLS || bytes - flushedBytes > BATCH_BYTES) flush();
				return true;
			},
		});
		flush();
		return file?.exec("COMMIT") && shape;
	} finally {
		file?.close();
	}
}

export function withFile<Value>(path: string, use: (file: Database.Database) => Value): Value {
	const file = new Database(path, { readonly: true, fileMustExist: true });
	try {
		return use(file.defaultSafeIntegers());
	} finally {
		file.close();
	}
}

export interface Page {
	offset: number;
	limit: number;
	/** Indexes of columns. */
	columns: number[];
	/** Cells are cut at this many characters or bytes. */
	longest: number;
}

export function readPage(path: string, { offset, limit, columns, longest }: Page): Cell[][] {
	const cells = columns.map(
		(index) => `iif(octet_length(c${index}) > ${longest}, substr(c${index}, 1, ${longest}), c${index})`,
	);
	const sql = `SELECT ${cells} FROM cells WHERE rowid > ? ORDER BY rowid LIMIT ?`;
	return withFile(path, (file) => file.prepare<unknown[], Cell[]>(sql).raw().all(offset, limit));
}
