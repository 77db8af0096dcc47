import type { Theme } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../shared/text.ts";
import { widest } from "../../shared/ui/plain-text.ts";
import type { Picker } from "../../shared/ui/views.ts";
import { column, draw, line, row } from "./elements.ts";
import { choiceLabel, drawFrame, FRAME_WIDTH, keyLine, pointer, type Size, scrolled, type Window } from "./frame.ts";

export interface PickerState {
	matches: Picker["items"];
	selected: number;
	/** The drawn filter field. */
	field: string;
	/** The drawn preview of the selected item, and how far it is scrolled. */
	preview: string[];
	offset: number;
	hints: string[];
}

const MOST_ITEMS = 10;

function itemRows({ matches, selected }: PickerState, theme: Theme, { width, height }: Size) {
	if (matches.length === 0) return [line(theme.fg("dim", "  Nothing matches"))];
	const start = Math.max(0, Math.min(selected - (height >> 1), matches.length - height));
	const shown = matches.slice(start, start + height).map(({ label, detail = "" }) => [oneLine(label), oneLine(detail)]);
	const [labels = 0, details = 0] = [0, 1].map((part) => widest(shown.map((item) => item[part] ?? "")));
	const labelWidth = Math.min(labels + 2, Math.max(width - details - 2, Math.ceil(width * 0.6)));
	return shown.map(([label = "", detail = ""], index) => {
		const isSelected = start + index === selected;
		const name = line(`${pointer(theme, isSelected)} ${choiceLabel(theme, label, isSelected)}`);
		return details
			? row({ gap: 2 }, row({ width: labelWidth, flexShrink: 0 }, name), line(theme.fg("dim", detail)))
			: name;
	});
}

export function drawPicker(picker: Picker, state: PickerState, theme: Theme, { width, height }: Size): Window {
	const room = width - FRAME_WIDTH;
	// The border, the title, the filter, the keys, and an empty line above them.
	const free = Math.max(1, height - 6);
	const listHeight = Math.min(MOST_ITEMS, picker.preview ? Math.ceil(free / 2.5) : free);
	const items = draw(column({}, ...itemRows(state, theme, { width: room, height: listHeight })), room);
	const window = scrolled(state.preview, state.offset, Math.max(2, free - items.length - 1), theme);
	const position = `${Math.min(state.selected + 1, state.matches.length)}/${state.matches.length}`;
	const lines = drawFrame(theme, "border", width, [
		`${theme.bold(theme.fg("accent", oneLine(picker.title)))}  ${theme.fg("dim", position)}`,
		state.field,
		...items,
		...(window.lines.length ? [theme.fg("borderMuted", "─".repeat(room)), ...window.lines] : []),
		"",
		keyLine(theme, state.hints, room),
	]);
	return { ...window, lines };
}
