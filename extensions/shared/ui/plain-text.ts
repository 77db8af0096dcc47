import { visibleWidth } from "@earendil-works/pi-tui";
import { clean, oneLine, reveal } from "../text.ts";
import type { Block, ListItem, Mark, Report } from "./views.ts";

export const SYMBOLS: Record<Mark, string> = {
	bullet: "•",
	pending: "○",
	active: "▸",
	done: "✓",
	skipped: "–",
	warning: "!",
	failed: "✗",
};

export function pad(text: string, width: number, align?: "right"): string {
	const space = " ".repeat(Math.max(0, width - visibleWidth(text)));
	return align ? space + text : text + space;
}

export const widest = (texts: string[]): number => texts.reduce((most, text) => Math.max(most, visibleWidth(text)), 0);

/** At most `width` bars, each the highest of the values it stands for. */
export function sparkline(values: number[], width: number): string {
	const bars = new Array<number>(Math.min(values.length, width)).fill(0);
	for (const [index, value] of values.entries()) {
		const bar = Math.floor((index * bars.length) / values.length);
		bars[bar] = Math.max(bars[bar] ?? 0, value);
	}
	const top = Math.max(...bars) || 1;
	return bars.map((bar) => "▁▂▃▄▅▆▇█"[Math.round((bar / top) * 7)]).join("");
}

/** The table's row of titles, unless they are all empty. */
export const headerOf = ({ columns }: Block & { kind: "table" }): string[][] =>
	columns.some(({ title }) => title) ? [columns.map(({ title }) => title)] : [];

function aligned(rows: string[][], aligns: ("right" | undefined)[]): string {
	const widths = aligns.map((_, column) => widest(rows.map((row) => row[column] ?? "")));
	const line = (row: string[]) => widths.map((width, column) => pad(row[column] ?? "", width, aligns[column]));
	return rows.map((row) => line(row).join("  ").trimEnd()).join("\n");
}

const itemText = ({ text, mark = "bullet", label = SYMBOLS[mark], note, detail }: ListItem) =>
	clean(`${label} ${text}${note ? `  ${note}` : ""}${detail ? `\n${detail.replace(/^/gm, "  ")}` : ""}`);

function blockText(block: Block): string {
	switch (block.kind) {
		case "heading":
			return `\n${oneLine(block.text)}`;
		case "text":
		case "markdown":
			return clean(block.text);
		case "code":
		case "diff":
			return reveal(block.text);
		case "fields":
			return aligned(
				block.rows.map(({ label, value }) => [oneLine(label), clean(value)]),
				[undefined, undefined],
			);
		case "list":
			return block.items.map(itemText).join("\n");
		case "table":
			return aligned(
				[...headerOf(block), ...block.rows].map((row) => row.map(oneLine)),
				block.columns.map(({ align }) => align),
			);
		case "chart":
			return `${sparkline(block.values, 60)}\n${oneLine(block.caption)}`;
	}
}

/** A report for where there is no Ink: RPC, print mode, or Pi without Focus. */
export const plainText = ({ title, subtitle, blocks = [] }: Report): string =>
	[clean(subtitle ? `${title} · ${subtitle}` : title), ...blocks.map(blockText)].filter(Boolean).join("\n");
