import type { Theme } from "@earendil-works/pi-coding-agent";
import { visibleWidth } from "@earendil-works/pi-tui";
import { oneLine } from "../../shared/text.ts";
import type { Card } from "../../shared/ui/views.ts";
import { drawBlocks } from "./blocks.ts";
import { column, draw, hanging, line, text } from "./elements.ts";
import { choiceLabel, drawFrame, FRAME_WIDTH, keyLine, pointer, type Size, scrolled, type Window } from "./frame.ts";

export interface CardState {
	selected: number;
	offset: number;
	/** The drawn text field, while a choice asks for words. */
	field?: string;
	hints: string[];
}

/** The parts that only the width changes. A title too long for the top line joins the scrolling body. */
export function layOutCard(card: Card, theme: Theme, width: number): { top: string; body: string[] } {
	const room = width - FRAME_WIDTH;
	const asker = theme.bold(theme.fg(card.dangerous ? "error" : "accent", oneLine(card.asker)));
	const warning = card.dangerous ? `  ${theme.fg("error", "cannot be undone")}` : "";
	const top = `${asker}  ${theme.bold(theme.fg("text", oneLine(card.title)))}${warning}`;
	if (visibleWidth(top) <= room) return { top, body: drawBlocks(card.body, theme, room) };
	return { top: asker + warning, body: drawBlocks([{ kind: "text", text: card.title }, ...card.body], theme, room) };
}

/** The choices in the fullest form that fits: every detail, the selected one's, or the selected choice alone. */
function choiceLines({ choices }: Card, { selected }: CardState, theme: Theme, { width, height }: Size): string[] {
	const drawChoice = (index: number, withDetail: boolean) => {
		const { label = "", detail = "" } = choices[index] ?? {};
		const name = choiceLabel(theme, oneLine(label), index === selected);
		const note = withDetail && detail ? theme.fg("dim", oneLine(detail)) : "";
		const fitsBeside = visibleWidth(name + note) + 4 <= width;
		const parts = !note ? [name] : fitsBeside ? [`${name}  ${note}`] : [name, note];
		return hanging(pointer(theme, index === selected), 2, ...parts.map(text));
	};
	for (const allDetails of [true, false]) {
		const lines = draw(
			column({}, ...choices.map((_, index) => drawChoice(index, allDetails || index === selected))),
			width,
		);
		if (lines.length <= height) return lines;
	}
	const position = line(theme.fg("dim", `  ↑↓ ${selected + 1} of ${choices.length}`));
	return draw(column({}, drawChoice(selected, true), position), width);
}

const LEAST_BODY = 4;

export function drawCard(
	card: Card,
	layout: ReturnType<typeof layOutCard>,
	state: CardState,
	theme: Theme,
	{ width, height }: Size,
): Window {
	const room = width - FRAME_WIDTH;
	// The border, the top line, the keys, and an empty line below the top line, the body and the choices.
	const free = height - (layout.body.length ? 7 : 6);
	const prompt = oneLine(card.choices[state.selected]?.prompt ?? "");
	const choices =
		state.field === undefined
			? choiceLines(card, state, theme, { width: room, height: free - Math.min(LEAST_BODY, layout.body.length) })
			: [theme.fg("accent", prompt), state.field];
	const window = scrolled(layout.body, state.offset, Math.max(2, free - choices.length), theme);
	const rows = [layout.top, "", ...(window.lines.length ? [...window.lines, ""] : []), ...choices, ""];
	const lines = drawFrame(theme, card.dangerous ? "error" : "border", width, [
		...rows,
		keyLine(theme, state.hints, room),
	]);
	return { ...window, lines };
}
