import type { Theme } from "@earendil-works/pi-coding-agent";
import { truncateToWidth } from "@earendil-works/pi-tui";
import { oneLine } from "../../shared/text.ts";
import { headerOf, pad, widest } from "../../shared/ui/plain-text.ts";
import type { Block } from "../../shared/ui/views.ts";

const GAP = 2;
const NARROWEST = 6;

/** Widths that fit: the widest columns give way first, then the last ones are left out. */
function fitColumns(natural: number[], room: number): number[] {
	const widths = natural.map((width) => Math.min(width, room));
	const total = () => widths.reduce((sum, width) => sum + width + GAP, -GAP);
	while (total() > room) {
		const most = Math.max(...widths);
		if (most <= NARROWEST) return fitColumns(natural.slice(0, -1), room);
		widths[widths.lastIndexOf(most)] = most - 1;
	}
	return widths;
}

export function tableLines(table: Block & { kind: "table" }, theme: Theme, width: number): string[] {
	const header = headerOf(table);
	const rows = [...header, ...table.rows].map((cells) => cells.map(oneLine));
	const widths = fitColumns(
		table.columns.map((_, index) => widest(rows.map((cells) => cells[index] ?? ""))),
		width,
	);
	const lines = rows.map((cells, rowIndex) =>
		widths
			.map((room, index) => {
				const cell = pad(truncateToWidth(cells[index] ?? "", room, "…"), room, table.columns[index]?.align);
				return theme.fg(rowIndex < header.length ? "dim" : index === 0 ? "text" : "muted", cell);
			})
			.join(" ".repeat(GAP)),
	);
	const hidden = table.columns.length - widths.length;
	return hidden ? [...lines, theme.fg("dim", `+${hidden} when wider`)] : lines;
}
