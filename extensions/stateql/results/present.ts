// A stored result as the model reads it.
import { pacer } from "../../shared/pacer.ts";
import { count, shorten } from "../../shared/text.ts";
import type { ColumnSummary } from "./analyse.ts";
import { type Cell, clip, columnIndex, showCell, titlesOf } from "./cells.ts";
import { readPage } from "./file.ts";
import type { Result } from "./handles.ts";

export type Mask = (text: string) => string;

const PREVIEW = { rows: 10, whole: 25, characters: 4000 };
const PAGE = { rows: 50, most: 500, characters: 16_000 };
const LEAST_CELL = 60;
const LONGEST_TITLE = 200;
const MOST_COLUMNS = 100;
/** Read beyond what is shown, so that a cut cannot leave half of a secret that the mask would not know. */
const MARGIN = 4000;

export const indexesOf = ({ columns }: Result, names: string[] = []): number[] =>
	(names.length ? names.map((name) => columnIndex(columns, name)) : [...columns.keys()]).slice(0, MOST_COLUMNS);

const columnsLeftOut = ({ columns }: Result, indexes: number[]): string[] =>
	indexes.length === MOST_COLUMNS && columns.length > MOST_COLUMNS
		? [`Only ${MOST_COLUMNS} of ${columns.length} columns are shown: name others in columns.`]
		: [];

export const sizeText = ({ rows, cut }: Result): string =>
	count(rows, "row") + (cut ? `, cut at the ${cut === "rows" ? "row" : "size"} limit` : "");

export const headline = (result: Result): string =>
	`${result.handle}: ${sizeText(result)}${result.cut ? ". The query has more, so counts and summaries of it are partial" : ""}`;

function cellWithin({ columns }: Result, index: number, cell: Cell, room: number, mask: Mask): string {
	const near = clip(cell, room + MARGIN);
	return shorten(
		showCell(typeof near === "string" && near.length > room - 2 ? mask(near) : near, columns[index]),
		room,
	);
}

async function table(result: Result, indexes: number[], offset: number, limit: number, budget: number, mask: Mask) {
	const titles = titlesOf(result.columns);
	const lines = [indexes.map((index) => shorten(showCell(titles[index] ?? ""), LONGEST_TITLE)).join(" | ")];
	// A row's share of the budget, of which one long cell may take half.
	const share = Math.floor(budget / Math.max(1, Math.min(limit, result.rows - offset)));
	const room = Math.max(LEAST_CELL, indexes.length > 1 ? share >> 1 : share);
	let [used, isShortened] = [0, false];
	const pace = pacer();
	for (const row of readPage(result.path, offset, limit)) {
		// A row can hold megabytes.
		await pace();
		const within = (width: number) =>
			indexes.map((index) => cellWithin(result, index, row[index] ?? null, width, mask));
		const roomy = within(room);
		const cells = roomy.join("").length > budget ? within(Math.max(20, Math.floor(budget / indexes.length))) : roomy;
		used += cells.join(" | ").length;
		if (used > budget && lines.length > 1) break;
		isShortened ||= cells.some((cell) => cell.endsWith("…"));
		lines.push(cells.join(" | "));
	}
	const next = offset + lines.length - 1;
	if (next < result.rows) lines.push(`${(result.rows - next).toLocaleString("en")} more: rows with offset ${next}.`);
	if (isShortened)
		lines.push("… marks a cut cell: ask rows for fewer rows and columns, or have the user /stateql export it.");
	return [...lines, ...columnsLeftOut(result, indexes)].join("\n");
}

export async function preview(result: Result, mask: Mask): Promise<string> {
	const limit = result.rows <= PREVIEW.whole ? PREVIEW.whole : PREVIEW.rows;
	return `${headline(result)}\n${await table(result, indexesOf(result), 0, limit, PREVIEW.characters, mask)}`;
}

export async function page(
	result: Result,
	request: { offset?: number; limit?: number; columns?: string[] },
	mask: Mask,
): Promise<string> {
	const { offset = 0, limit = PAGE.rows, columns } = request;
	if (offset && offset >= result.rows) throw new Error(`${result.handle} has only ${count(result.rows, "row")}.`);
	return `${headline(result)}\n${await table(result, indexesOf(result, columns), offset, Math.min(limit, PAGE.most), PAGE.characters, mask)}`;
}

export function summaryText(result: Result, indexes: number[], summaries: ColumnSummary[], mask: Mask): string {
	const titles = titlesOf(result.columns);
	const lines = summaries.map(({ nulls, distinct, least, most, mean, commonest, times }, at) => {
		const index = indexes[at] ?? 0;
		const show = (cell: Cell) => cellWithin(result, index, cell, LEAST_CELL, mask);
		const facts = [
			`${distinct} distinct`,
			nulls > 0 && `${nulls} NULL`,
			distinct > 0 && `from ${show(least)} to ${show(most)}`,
			mean !== null && `mean ≈ ${Number(mean.toPrecision(12))}`,
			times > 1 && `commonest ${show(commonest)} ×${times}`,
		];
		return `${titles[index]}: ${facts.filter(Boolean).join(", ")}`;
	});
	return [headline(result), ...lines, ...columnsLeftOut(result, indexes)].join("\n");
}
