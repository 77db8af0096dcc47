// A result's file holds its rows in blocks, in V8's serialisation: it keeps every type, and is much faster to write
// than a table row for each row.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { deserialize, serialize } from "node:v8";
import Database from "better-sqlite3";
import { BRIEF_CELL, type Cell, type Column, clip } from "./cells.ts";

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
/** A huge block has a `brief` too, with its cells clipped, so that showing it does not mean reading it whole. */
const SCHEMA =
	"CREATE TABLE blocks (first INTEGER PRIMARY KEY, rows INTEGER NOT NULL, brief BLOB, cells BLOB NOT NULL)";
const BLOCK_BYTES = 1 << 16;
const HUGE_BLOCK = 1 << 20;

/** A quick estimate, which each block's true size replaces as it is written. */
export function sizeOf(row: Cell[]): number {
	let bytes = 0;
	for (const cell of row) bytes += typeof cell === "string" || typeof cell === "object" ? (cell?.length ?? 0) + 2 : 8;
	return bytes;
}

/** Nobody reads it until the catalog lists it, and the query can be run again, so it does not wait for the disk. */
function createFile(path: string): Database.Database {
	mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
	writeFileSync(path, "", { flag: "wx", mode: 0o600 });
	return new Database(path).exec(`PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; PRAGMA page_size = 16384;
		PRAGMA cache_size = -2000; BEGIN; PRAGMA user_version = ${FORMAT}; ${SCHEMA}`);
}

/** Streams what `produce` yields into a file. A statement without columns has no shape, and makes no file. */
export async function writeResult(
	to: Destination,
	produce: (sink: Sink) => Promise<unknown>,
): Promise<Shape | undefined> {
	const shape: Shape = { columns: [], rows: 0, bytes: 0 };
	let file: Database.Database | undefined;
	let insert: Database.Statement | undefined;
	// Flat, since each array costs the serialiser as much as several cells. It is used again, since the serialiser
	// holds on to it until a full collection, and new arrays would keep every cell alive for that long.
	const block: Cell[] = [];
	let filled = 0;
	let flushed = { rows: 0, bytes: 0 };

	function flush() {
		const rows = shape.rows - flushed.rows;
		if (!rows) return;
		block.length = filled;
		const cells = serialize(block);
		const brief = cells.length > HUGE_BLOCK ? serialize(block.map((cell) => clip(cell, BRIEF_CELL))) : null;
		insert ??= file?.prepare("INSERT INTO blocks VALUES (?, ?, ?, ?)");
		insert?.run(flushed.rows, rows, brief, cells);
		shape.bytes = flushed.bytes + cells.length + (brief?.length ?? 0);
		filled = 0;
		flushed = { ...shape };
	}

	try {
		await produce({
			start(columns) {
				shape.columns = columns;
				if (columns.length) file = createFile(to.path);
			},
			add(row) {
				const bytes = shape.bytes + sizeOf(row);
				if (shape.rows === to.maxRows) shape.cut = "rows";
				else if (bytes > to.maxBytes) shape.cut = "bytes";
				if (shape.cut) return false;
				shape.rows++;
				shape.bytes = bytes;
				for (const cell of row) block[filled++] = cell;
				if (bytes - flushed.bytes > BLOCK_BYTES) flush();
				return true;
			},
		});
		flush();
		return file?.exec("COMMIT") && shape;
	} finally {
		file?.close();
	}
}

function* rowsIn(column: string, path: string, offset: number, limit: number): Generator<Cell[]> {
	const file = new Database(path, { readonly: true, fileMustExist: true });
	try {
		const blocks = file.prepare<[number, number], { first: number; rows: number; cells: Buffer }>(
			`SELECT first, rows, ${column} AS cells FROM blocks
				WHERE first >= (SELECT max(first) FROM blocks WHERE first <= ?) AND first < ? ORDER BY first`,
		);
		for (const { first, rows, cells } of blocks.iterate(offset, offset + limit)) {
			const block: Cell[] = deserialize(cells);
			const width = block.length / rows;
			for (let row = Math.max(0, offset - first); row < Math.min(rows, offset + limit - first); row++) {
				yield block.slice(row * width, (row + 1) * width);
			}
		}
	} finally {
		file.close();
	}
}

export const readRows = (path: string): Generator<Cell[]> => rowsIn("cells", path, 0, Infinity);

/** Rows to show, in which a cell may be clipped to `BRIEF_CELL`. */
export const readPage = (path: string, offset: number, limit: number): Generator<Cell[]> =>
	rowsIn("coalesce(brief, cells)", path, offset, limit);
