/** What SQLite gives, as it is. A server's values are its own text, so that no digit or zone is lost on the way. */
export type Cell = string | number | bigint | Buffer | null;

export interface Column {
	name: string;
	/** How its cells compare. In SQLite, `any`, each cell has a type of its own. */
	kind: "number" | "instant" | "json" | "text" | "any";
	/** The zone of times that do not carry theirs. */
	zone?: string;
}

export const NUMERAL = /^([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:e([+-]?\d+))?$/i;

export const isNumeric = (cell: Cell, { kind }: Column): boolean =>
	kind === "number" || typeof cell === "number" || typeof cell === "bigint";

export function cellText(cell: Cell): string {
	if (cell === null) return "NULL";
	if (Buffer.isBuffer(cell)) return `x'${cell.toString("hex")}'`;
	return typeof cell === "number" && /^-?\d+$/.test(`${cell}`) ? `${cell}.0` : String(cell);
}

/** More of a cell than is ever shown. Only an export has the rest. */
export const BRIEF_CELL = 32_000;

export const clip = (cell: Cell, length: number): Cell =>
	typeof cell === "string" ? cell.slice(0, length) : Buffer.isBuffer(cell) ? cell.subarray(0, length) : cell;

/** Text is bare, unless it could then be taken for another value, or for two. */
export function showCell(cell: Cell, column?: Column): string {
	if (typeof cell !== "string") return cellText(cell);
	const isAmbiguous =
		/^$|^NULL$|^["\s]|^x'|\s$|\||\p{Cc}/u.test(cell) || (column?.kind === "any" && NUMERAL.test(cell));
	return isAmbiguous ? JSON.stringify(cell) : cell;
}

/** The names by which columns are told apart: a second `id` is `id:2`. */
export function uniqueNames(columns: Column[]): string[] {
	const taken = new Set<string>();
	const own = new Set(columns.map(({ name }) => name));
	return columns.map(({ name }) => {
		let unique = name;
		for (let number = 2; taken.has(unique) || (unique !== name && own.has(unique)); number++)
			unique = `${name}:${number}`;
		taken.add(unique);
		return unique;
	});
}

export const titlesOf = (columns: Column[]): string[] =>
	uniqueNames(columns).map((name, index) => (columns[index]?.zone ? `${name} (${columns[index].zone})` : name));

export function columnIndex(columns: Column[], name: string): number {
	const names = uniqueNames(columns);
	const index = names.includes(name)
		? names.indexOf(name)
		: names.findIndex((it) => it.toLowerCase() === name.toLowerCase());
	if (index < 0) throw new Error(`There is no column "${name}". The columns are: ${names.join(", ")}.`);
	return index;
}

const EXPONENT_BIAS = 500_000;

/** Text that sorts as the decimal does, however many digits it has. */
export function numberKey(text: string): string {
	const [, sign, whole = "", fraction = "", exponent = "0"] = NUMERAL.exec(text) ?? [];
	if (sign === undefined) return { "-Infinity": "0", Infinity: "4" }[text] ?? "5";
	const significant = (whole + fraction).replace(/^0+/, "");
	if (!significant) return "2";
	const magnitude = EXPONENT_BIAS + significant.length - fraction.length + Number(exponent);
	const key = magnitude + significant.slice(0, significant.search(/[1-9]0*$/) + 1);
	return sign === "-" ? `1${key.replace(/\d/g, (digit) => `${9 - Number(digit)}`)}~` : `3${key}`;
}

const INSTANT = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d(?::\d\d)?)(?:\.(\d+))?)? ?(?:Z|([+-])(\d\d):?(\d\d)?:?(\d\d)?)$/;

/** Microseconds since 1970, for a time that names its zone. */
export function instantKey(text: string): bigint | undefined {
	const [, day, time = "00:00", fraction = "", sign, hours = 0, minutes = 0, seconds = 0] = INSTANT.exec(text) ?? [];
	const offset = (sign === "-" ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
	const ms = Date.parse(`${day}T${time}Z`) - offset;
	return day && !Number.isNaN(ms) ? BigInt(ms) * 1000n + BigInt(fraction.padEnd(6, "0").slice(0, 6)) : undefined;
}
