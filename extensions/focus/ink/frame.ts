// What all dialogs share: the border, the choices, a scrolled window and the line of keys.
import type { Theme } from "@earendil-works/pi-coding-agent";
import { CURSOR_MARKER, visibleWidth } from "@earendil-works/pi-tui";
import { column, draw, line } from "./elements.ts";

export interface Size {
	width: number;
	height: number;
}

/** The border and padding take this many columns, and two rows. */
export const FRAME_WIDTH = 4;

export function drawFrame(theme: Theme, colour: "border" | "error", width: number, rows: string[]): string[] {
	const edge = (glyph: string) => theme.fg(colour, glyph);
	const borderStyle = {
		topLeft: edge("╭"),
		top: edge("─"),
		topRight: edge("╮"),
		left: edge("│"),
		right: edge("│"),
		bottomLeft: edge("╰"),
		bottom: edge("─"),
		bottomRight: edge("╯"),
	};
	const lines = draw(column({ borderStyle, paddingX: 1, width }, ...rows.map(line)), width);
	// Ink drops the escape sequences that place Pi's cursor, so a text field's row goes in as it is.
	const field = rows.findIndex((content) => content.includes(CURSOR_MARKER));
	return field < 0 ? lines : lines.with(field + 1, `${borderStyle.left} ${rows[field]} ${borderStyle.right}`);
}

export const pointer = (theme: Theme, isSelected: boolean): string => (isSelected ? theme.fg("accent", "❯") : " ");

export const choiceLabel = (theme: Theme, label: string, isSelected: boolean): string =>
	isSelected ? theme.bold(theme.fg("accent", label)) : theme.fg("text", label);

/** The last hints are the ones kept on a narrow terminal. */
export function keyLine(theme: Theme, hints: string[], width: number): string {
	const first = hints.findIndex((_, index) => visibleWidth(hints.slice(index).join(" · ")) <= width);
	return theme.fg("dim", hints.slice(first).join(" · "));
}

export interface Window {
	lines: string[];
	/** Where it starts, after clamping. */
	offset: number;
	/** How far one page scrolls, or 0 when everything shows. */
	page: number;
}

/** `height` rows of `lines` from `offset`. When some are out of sight, the last row says so. */
export function scrolled(lines: string[], offset: number, height: number, theme: Theme): Window {
	if (lines.length <= height) return { lines, offset: 0, page: 0 };
	const page = Math.max(1, height - 1);
	const start = Math.max(0, Math.min(offset, lines.length - page));
	const below = lines.length - start - page;
	const unseen = [start ? `↑ ${start}` : "", below ? `↓ ${below}` : ""].filter(Boolean).join(" ");
	return {
		lines: [...lines.slice(start, start + page), theme.fg("warning", `${unseen} more · ←→ scroll`)],
		offset: start,
		page,
	};
}
