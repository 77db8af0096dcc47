import { decodeKittyPrintable, matchesKey } from "@earendil-works/pi-tui";
import { messageOf } from "../../shared/text.ts";
import type { Block, Grid } from "../../shared/ui/views.ts";
import { drawBlocks } from "../ink/blocks.ts";
import { FRAME_WIDTH, type Size, scrolled } from "../ink/frame.ts";
import { drawGrid, gridLines, ROWS_AROUND_GRID } from "../ink/grid.ts";
import { type Controller, hint, intentOf, pagesOf, type Stage } from "./controller.ts";

const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(value, most));

export function gridController(grid: Grid, { theme, keys, redraw, finish }: Stage): Controller {
	let [selected, left, right] = [0, 0, 0];
	let wanted = { top: 0, height: 0 };
	let fetched: { top: number; rows: string[][]; failure?: string } = { top: 0, rows: [] };
	/** The selected row in full, while it is open. */
	let record: { blocks: Block[]; offset: number; page: number; width?: number; lines?: string[] } | undefined;

	async function fetchRows(window: typeof wanted) {
		wanted = window;
		const page = await grid.rows(window.top, window.height).then(
			(rows) => ({ rows }),
			(error) => ({ rows: [], failure: messageOf(error) }),
		);
		if (window !== wanted) return;
		fetched = { top: window.top, ...page };
		redraw();
	}

	function table({ width, height }: Size): string[] {
		const room = Math.max(1, height - ROWS_AROUND_GRID);
		const top = clamp(wanted.top, selected - room + 1, selected);
		if (top !== wanted.top || room !== wanted.height) void fetchRows({ top, height: room });
		if (fetched.failure)
			return drawBlocks([{ kind: "text", tone: "error", text: fetched.failure }], theme, width - FRAME_WIDTH);
		const drawn = gridLines(grid, { ...fetched, rows: fetched.rows.slice(0, room), selected, left }, theme, width);
		right = drawn.right;
		return drawn.lines;
	}

	function recordLines(open: NonNullable<typeof record>, { width, height }: Size): string[] {
		if (open.width !== width)
			Object.assign(open, { width, lines: drawBlocks(open.blocks, theme, width - FRAME_WIDTH) });
		const { lines, ...window } = scrolled(open.lines ?? [], open.offset, height - ROWS_AROUND_GRID + 1, theme);
		Object.assign(open, window);
		return lines;
	}

	function openRecord() {
		const cells = fetched.rows[selected - fetched.top];
		const rows = grid.columns.map(({ title }, index) => ({ label: title, value: cells?.[index] ?? "" }));
		if (cells) record = { blocks: [{ kind: "fields", rows }], offset: 0, page: 0 };
	}

	/** In fullscreen Pi takes the page keys for the transcript, so a pager's letters do the same. */
	function rowsMoved(data: string): number {
		const { height } = wanted;
		const byIntent = { up: -1, down: 1, pageUp: -height, pageDown: height, confirm: 0, cancel: 0 };
		const byLetter = new Map([
			[" ", height],
			["b", -height],
			["g", -grid.rowCount],
			["G", grid.rowCount],
		]);
		const intent = intentOf(keys, data);
		return intent ? byIntent[intent] : (byLetter.get(decodeKittyPrintable(data) ?? data) ?? 0);
	}

	return {
		draw(size) {
			const body = record ? recordLines(record, size) : table(size);
			const unseen = record ? "" : `${left ? `  ← ${left}` : ""}${right ? `  ${right} more →` : ""}`;
			const [row, rows] = [selected + 1, grid.rowCount].map((number) => number.toLocaleString("en"));
			const hints = record
				? [hint(keys, "cancel", "back")]
				: ["g G ends", "space b page", "↑↓←→ move", hint(keys, "confirm", "open row"), hint(keys, "cancel", "close")];
			return drawGrid(
				grid,
				{ position: (grid.rowCount ? `${row}/${rows}` : "no rows") + unseen, body, hints },
				theme,
				size.width,
			);
		},
		press(data) {
			const intent = intentOf(keys, data);
			if (record && (intent === "cancel" || intent === "confirm")) record = undefined;
			else if (record) record.offset += pagesOf(keys, data) * record.page || rowsMoved(data);
			else if (intent === "cancel") finish(undefined);
			else if (intent === "confirm") openRecord();
			else if (matchesKey(data, "left")) left = Math.max(0, left - 1);
			else if (matchesKey(data, "right")) left = Math.min(left + Math.sign(right), grid.columns.length - 1);
			else selected = clamp(selected + rowsMoved(data), 0, grid.rowCount - 1);
		},
	};
}
