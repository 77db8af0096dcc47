// Writes a stored result as CSV or JSON. It runs in the worker.
import { appendFileSync, closeSync, openSync, rmSync } from "node:fs";
import type { Stored } from "./analyse.ts";
import { type Cell, type Column, cellText, isNumeric, NUMERAL, numberKey, uniqueNames } from "./cells.ts";
import { readRows } from "./file.ts";

const CHUNK = 1 << 16;

const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]/;
/** A spreadsheet keeps 15 digits. */
const LONG_NUMBER = /^-?\d{16}/;

/** Whether a spreadsheet would show this text as another number: 007 as 7, or 1.10 as 1.1. */
function isRespelled(text: string): boolean {
	const bare = text.trim();
	return NUMERAL.test(bare) && (`${Number(bare)}` !== text || bare.replace(/\D/g, "").length > 15);
}

/** A spreadsheet runs or rewrites some cells, even quoted ones, unless an apostrophe comes first. */
const csvText = (text: string) =>
	`"${(FORMULA.test(text) || isRespelled(text) ? `'${text}` : text).replaceAll('"', '""')}"`;

function csvCell(cell: Cell, column: Column): string {
	if (cell === null) return "";
	const text = cellText(cell);
	return isNumeric(cell, column) && NUMERAL.test(text) && !LONG_NUMBER.test(text) ? text : csvText(text);
}

/** A number that a reader's floating point would change is a string. */
function jsonCell(cell: Cell, column: Column): string {
	const text = cellText(cell);
	if (cell === null) return "null";
	if (column.kind === "json") return text;
	const isExact =
		isNumeric(cell, column) &&
		/^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(text) &&
		numberKey(`${Number(text)}`) === numberKey(text);
	return isExact ? text : JSON.stringify(text);
}

function* lines(rows: Iterable<Cell[]>, columns: Column[], format: "csv" | "json") {
	if (format === "csv") {
		// The byte order mark tells Excel that it is UTF-8.
		yield `\ufeff${columns.map(({ name }) => csvText(name))}\r\n`;
		for (const row of rows) yield `${columns.map((column, index) => csvCell(row[index] ?? null, column))}\r\n`;
		return;
	}
	const keys = uniqueNames(columns).map((name) => JSON.stringify(name));
	let separator = "";
	yield "[";
	for (const row of rows) {
		yield `${separator}\n{${columns.map((column, index) => `${keys[index]}:${jsonCell(row[index] ?? null, column)}`)}}`;
		separator = ",";
	}
	yield "\n]\n";
}

/** It never replaces a file. */
export function exportResult({ path, columns }: Stored, format: "csv" | "json", to: string): void {
	const output = openSync(to, "wx", 0o600);
	try {
		let pending = "";
		for (const line of lines(readRows(path), columns, format)) {
			pending += line;
			if (pending.length < CHUNK) continue;
			appendFileSync(output, pending);
			pending = "";
		}
		appendFileSync(output, pending);
	} catch (error) {
		rmSync(to);
		throw error;
	} finally {
		closeSync(output);
	}
}
