// A result's file holds its rows in blocks, in V8's serialisation: it keeps every type, and is much faster to write
// than a table row for each row.
import { deserialize, serialize } from "node:v8";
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
const SCHEMA = "CREATE TABLE blocks (first INTEGER PRIMARY KEY, rows BLOB NOT NULL)";
const BLOCK_BYTES = 1 << 16;

export function sizeOf(row: Cell[]): number {
	let bytes = 0;
	for (const cell of row) bytes += typeof cell === "string" || Buffer.isBuffer(cell) ? Buffer.byteLength(cell) + 1 : 8;
	return bytes;
}

/** Streams what `produce` yields into a file. A statement without columns has no shape, and makes no file. */
export async function writeResult(
	to: Destination,
	produce: (sink: Sink) => Promise<unknown>,
): Promise<Shape | undefined> {
	const shape: Shape = { columns: [], rows: 0, bytes: 0 };
	let file: Database.Database | undefined;
	let block: Cell[][] = [];
	let flushedBytes = 0;

	function flush() {
		if (block.length)
			file?.prepare("INSERT INTO blocks VALUES (?, ?)").run(shape.rows - block.length, serialize(block));
		block = [];
		flushedBytes = shape.bytes;
	}

	try {
		await produce({
			start(columns) {
				shape.columns = columns;
				if (columns.length)
					file = openDatabase(to.path, FORMAT, SCHEMA).exec(
						"PRAGMA synchronous = OFF; PRAGMA cache_size = -2000; BEGIN",
					);
			},
			add(row) {
				const bytes = shape.bytes + sizeOf(row);
				shape.cut ??= shape.rows === to.maxRows ? "rows" : bytes > to.maxBytes ? "bytes" : undefined;
				if (shape.cut) return false;
				shape.rows++;
				shape.bytes = bytes;
				block.push(row);
				if (bytes - flushedBytes > BLOCK_BYTES) flush();
				return true;
			},
		});
		flush();
		return file?.exec("COMMIT") && shape;
	} finally {
		file?.close();
	}
}

export function* readRows(path: string, offset = 0, limit = Infinity): Generator<Cell[]> {
	const file = new Database(path, { readonly: true, fileMustExist: true });
	try {
		const blocks = file.prepare<[number, number], { first: number; rows: Buffer }>(
			"SELECT * FROM blocks WHERE first >= (SELECT max(first) FROM blocks WHERE first <= ?) AND first < ? ORDER BY first",
		);
		for (const { first, rows } of blocks.iterate(offset, offset + limit)) {
			yield* deserialize(rows).slice(Math.max(0, offset - first), offset + limit - first);
		}
	} finally {
		file.close();
	}
}
