import { getMarkdownTheme, type Theme } from "@earendil-works/pi-coding-agent";
import { Markdown, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { ReactNode } from "react";
import { clean, oneLine, reveal } from "../../shared/text.ts";
import { SYMBOLS, sparkline, widest } from "../../shared/ui/plain-text.ts";
import type { Block, ListItem, Mark, Tone } from "../../shared/ui/views.ts";
import { paint, paintDiff } from "../theme.ts";
import { column, draw, hanging, line, text } from "./elements.ts";
import { tableLines } from "./table.ts";

const MARK_TONES: Record<Mark, Tone> = {
	bullet: "muted",
	pending: "muted",
	active: "accent",
	done: "success",
	skipped: "muted",
	warning: "warning",
	failed: "error",
};

/** With `brief`, each item keeps to one line. */
export function list(items: ListItem[], theme: Theme, brief = false): ReactNode {
	const labels = items.map(({ mark = "bullet", label = SYMBOLS[mark] }) => oneLine(label));
	const labelWidth = Math.min(widest(labels), 8) + 1;
	const rows = items.map(({ mark = "bullet", ...item }, index) => {
		const isPast = mark === "done" || mark === "skipped";
		const words = theme.fg(isPast ? "dim" : "text", brief ? oneLine(item.text) : clean(item.text));
		const note = item.note ? `  ${theme.fg("dim", oneLine(item.note))}` : "";
		return hanging(
			paint(theme, MARK_TONES[mark], labels[index] ?? ""),
			labelWidth,
			(brief ? line : text)((mark === "skipped" ? theme.strikethrough(words) : words) + note),
			item.detail && !brief ? text(theme.fg("muted", clean(item.detail))) : null,
		);
	});
	return column({}, ...rows);
}

function fields({ rows }: Block & { kind: "fields" }, theme: Theme, width: number): ReactNode {
	const labels = rows.map(({ label }) => oneLine(label));
	const labelWidth = widest(labels.filter((label) => visibleWidth(label) <= width * 0.45)) + 2;
	const drawn = rows.map(({ value, tone }, index) => {
		const label = theme.fg("muted", labels[index] ?? "");
		const content = text(paint(theme, tone, clean(value)));
		return visibleWidth(label) < labelWidth
			? hanging(label, labelWidth, content)
			: column({}, text(label), hanging("", labelWidth, content));
	});
	return column({}, ...drawn);
}

// Ink lays out by the cell, which is slow for a long command or diff, so running text takes Pi's wrapping.
function blockLines(block: Block, theme: Theme, width: number): string[] {
	const wrap = (content: string, room = width) => wrapTextWithAnsi(content, room);
	switch (block.kind) {
		case "heading":
			return wrap(theme.bold(theme.fg("muted", oneLine(block.text))));
		case "text":
			return wrap(clean(block.text)).map((part) => paint(theme, block.tone, part));
		case "markdown":
			return [...new Markdown(clean(block.text), 0, 0, getMarkdownTheme()).render(width)];
		case "code":
			return wrap(reveal(block.text), width - 2).map(
				(part) => `${theme.fg("borderMuted", "│")} ${theme.fg("mdCode", part)}`,
			);
		case "diff":
			return paintDiff(theme, reveal(block.text).trimEnd().split("\n")).flatMap((part) => wrap(part));
		case "fields":
			return block.rows.length ? draw(fields(block, theme, width), width) : [];
		case "list":
			return block.items.length ? draw(list(block.items, theme), width) : [];
		case "table":
			return tableLines(block, theme, width);
		case "chart":
			return [theme.fg("accent", sparkline(block.values, width)), ...wrap(theme.fg("dim", oneLine(block.caption)))];
	}
}

/** Blocks one below the other, with an empty line between them except after a heading. */
export function drawBlocks(blocks: Block[], theme: Theme, width: number): string[] {
	const drawn = blocks
		.map((block) => ({ block, lines: blockLines(block, theme, width) }))
		.filter(({ lines }) => lines.length);
	return drawn.flatMap(({ lines }, index) =>
		index === 0 || drawn[index - 1]?.block.kind === "heading" ? lines : ["", ...lines],
	);
}
