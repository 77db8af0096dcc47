import type { Theme } from "@earendil-works/pi-coding-agent";
import { clean, oneLine } from "../../shared/text.ts";
import type { ListItem, Report } from "../../shared/ui/views.ts";
import { paint } from "../theme.ts";
import { drawBlocks, listLines } from "./blocks.ts";
import { column, draw, line, text } from "./elements.ts";

function heading({ title, subtitle, tone, blocks }: Report, theme: Theme): string {
	const main = blocks
		? theme.bold(paint(theme, tone ?? "accent", clean(title)))
		: paint(theme, tone ?? "muted", clean(title));
	return subtitle ? `${main}  ${theme.fg("dim", oneLine(subtitle))}` : main;
}

export function drawReport(view: Report, theme: Theme, width: number): string[] {
	const body = drawBlocks(view.blocks ?? [], theme, width - 4).map((part) => `   ${part}`);
	return [...draw(column({ paddingX: 1 }, text(heading(view, theme))), width), ...body];
}

/** At most `most` items, starting just before the first that is still open. */
function around(items: ListItem[], most: number): ListItem[] {
	if (items.length <= most) return items;
	const open = items.findIndex(({ mark }) => mark !== "done" && mark !== "skipped");
	const start = Math.max(0, Math.min(open - 1, items.length - most));
	const below = items.length - start - most;
	const shown = items.slice(start, start + most);
	return below ? [...shown, { label: "…", text: `${below} more`, mark: "done" }] : shown;
}

export function drawWidget(view: Report, maxItems: number, theme: Theme, width: number): string[] {
	const body = (view.blocks ?? []).flatMap((block) =>
		block.kind === "list"
			? listLines(around(block.items, maxItems), theme, width - 4, true)
			: drawBlocks([block], theme, width - 4).slice(0, maxItems),
	);
	return draw(
		column({ paddingX: 1 }, line(heading(view, theme)), column({ paddingLeft: 2 }, ...body.map(line))),
		width,
	);
}
