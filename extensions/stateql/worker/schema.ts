import { count, oneLine, shorten } from "../../shared/text.ts";
import { parseStatement } from "../sql/statement.ts";
import { collect, type Driver } from "./driver.ts";

const BUDGET = 8000;
const LONGEST_TABLE = 30_000;

/** Each table's columns, keys and indexes, by its name. */
export async function readSchema(driver: Driver): Promise<Map<string, string[]>> {
	const tables = new Map<string, string[]>();
	for (const [part, sql] of Object.entries(driver.catalog)) {
		const rows = await collect((sink) => driver.read(parseStatement(sql, driver.dialect), [], sink));
		for (const [name, text] of rows) {
			if (part === "tables") tables.set(String(name), []);
			if (text) tables.get(String(name))?.push(oneLine(String(text)));
		}
	}
	return tables;
}

/** The tables that `pattern` names: in full if they fit, and otherwise by name. */
export function describeTables(tables: Map<string, string[]>, pattern = "*", offset = 0): string {
	const wildcards = pattern.replace(/[^\w*%]/g, "\\$&").replace(/[*%]+/g, ".*");
	const matcher = new RegExp(`^(.*\\.)?"?${wildcards}"?$`, "i");
	const names = [...tables.keys()].filter((name) => matcher.test(name));
	if (names.length === 0)
		return tables.size ? `No table matches "${pattern}". Use * as a wildcard.` : "There are no tables.";
	const full = names.map((name) => `${name}: ${tables.get(name)?.join(", ")}`).join("\n");
	if (full.length <= BUDGET || names.length === 1) return shorten(full, LONGEST_TABLE);
	let room = BUDGET;
	const shown = names.slice(offset).filter((name) => {
		room -= name.length + 2;
		return room >= 0;
	});
	const next = offset + shown.length;
	return [
		`${count(names.length, "table")}. For columns, keys and indexes, narrow with table (a name, or a pattern with *).`,
		shown.join(", "),
		...(next < names.length ? [`${names.length - next} more: use offset ${next}.`] : []),
	].join("\n");
}
