import type { Theme } from "@earendil-works/pi-coding-agent";
import { truncateToWidth } from "@earendil-works/pi-tui";
import { oneLine, shorten } from "../../shared/text.ts";
import { pad, widest } from "../../shared/ui/plain-text.ts";
import type { Grid } from "../../shared/ui/views.ts";
import { drawFrame, FRAME_WIDTH, keyLine, pointer } from "./frame.ts";

export interface GridState {
	/** The rows in sight, the first of which is row `top`. */
	rows: string[][];
	top: number;
	selected: number;
	/** The first column in sight. */
	left: number;
}

/** The border, the title, the header, the keys, and an empty line above them. */
export const ROWS_AROUND_GRID = 6;
const GAP = 2;
const WIDEST_COLUMN = 40;

/** The header and the rows, and how many columns are out of sight, or cut, on the right. */
export function gridLines(grid: Grid, state: GridState, theme: Theme, width: number) {
	const lines = [" ", ...state.rows.map((_, index) => pointer(theme, state.top + index === state.selected))];
	let room = width - FRAME_WIDTH - 1;
	let next = state.left;
	for (const { title, align } of grid.columns.slice(state.left)) {
		const cells = [title, ...state.rows.map((row) => row[next] ?? "")].map((cell) =>
			oneLine(shorten(cell, 4 * WIDEST_COLUMN)),
		);
		const gap = next === state.left ? 1 : GAP;
		const wanted = Math.min(widest(cells), WIDEST_COLUMN);
		const given = Math.min(wanted, room - gap);
		if (given < Math.min(wanted, 4)) break;
		for (const [index, cell] of cells.entries()) {
			const colour = index === 0 ? "dim" : state.top + index - 1 === state.selected ? "accent" : "text";
			lines[index] += " ".repeat(gap) + theme.fg(colour, pad(truncateToWidth(cell, given, "…"), given, align));
		}
		if (given < wanted) break;
		room -= gap + given;
		next++;
	}
	return { lines, right: grid.columns.length - next };
}

export function drawGrid(
	grid: Grid,
	state: { position: string; body: string[]; hints: string[] },
	theme: Theme,
	width: number,
): string[] {
	const room = width - FRAME_WIDTH;
	const title = truncateToWidth(oneLine(grid.title), Math.max(8, room - state.position.length - GAP), "…");
	return drawFrame(theme, "border", width, [
		`${theme.bold(theme.fg("accent", title))}  ${theme.fg("dim", state.position)}`,
		...state.body,
		"",
		keyLine(theme, state.hints, room),
	]);
}
