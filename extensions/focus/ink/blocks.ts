import { getMarkdownTheme, type Theme } from "@earendil-works/pi-coding-agent";
import { Markdown, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { clean, oneLine, reveal } from "../../shared/text.ts";
import { pad, SYMBOLS, sparkline, widest } from "../../shared/ui/plain-text.ts";
import type { Block, ListItem, Mark, Tone } from "../../shared/ui/views.ts";
import { paint, paintDiff } from "../theme.ts";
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

/** A label of fixed width, with texts wrapped beside it. */
const beside = (label: string, labelWidth: number, texts: string[], width: number): string[] =>
	texts
		.flatMap((text) => wrapTextWithAnsi(text, Math.max(1, width - labelWidth)))
		.map((part, index) => pad(index ? "" : label, labelWidth) + part);

/** With `brief`, each item keeps to one line. */
export function listLines(items: ListItem[], theme: Theme, width: number, brief = false): string[] {
	const labels = items.map(({ mark = "bullet", label = SYMBOLS[mark] }) => oneLine(label));
	const labelWidth = widest(labels) + 1;
	return items.flatMap(({ mark = "bullet", ...item }, index) => {
		const isPast = mark === "done" || mark === "skipped";
		const words = theme.fg(isPast ? "dim" : "text", brief ? oneLine(item.text) : clean(item.text));
		const note = item.note ? `  ${theme.fg("dim", oneLine(item.note))}` : "";
		const main = (mark === "skipped" ? theme.strikethrough(words) : words) + note;
		const detail = item.detail ? [theme.fg("muted", clean(item.detail))] : [];
		const texts = brief ? [truncateToWidth(main, width - labelWidth, "…")] : [main, ...detail];
		return beside(paint(theme, MARK_TONES[mark], labels[index] ?? ""), labelWidth, texts, width);
	});
}

function fieldLines({ rows }: Block & { kind: "fields" }, theme: Theme, width: number): string[] {
	const labels = rows.map(({ label }) => oneLine(label));
	const labelWidth = widest(labels.filter((label) => visibleWidth(label) <= width * 0.45)) + 2;
	return rows.flatMap(({ value, tone }, index) => {
		const label = theme.fg("muted", labels[index] ?? "");
		const content = [paint(theme, tone, clean(value))];
		return visibleWidth(label) < labelWidth
			? beside(label, labelWidth, content, width)
			: [...wrapTextWithAnsi(label, width), ...beside("", labelWidth, content, width)];
	});
}

// Ink lays out by the cell, which is slow for a long command, diff or list, so these take Pi's wrapping.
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
			return fieldLines(block, theme, width);
		case "list":
			return listLines(block.items, theme, width);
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
