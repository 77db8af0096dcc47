import type { Theme } from "@earendil-works/pi-coding-agent";
import { clean, oneLine } from "../../shared/text.ts";
import type { TextField } from "../../shared/ui/views.ts";
import { column, draw, text } from "./elements.ts";
import { drawFrame, FRAME_WIDTH, keyLine } from "./frame.ts";

export function drawTextField(
	dialog: TextField,
	state: { field: string; hints: string[] },
	theme: Theme,
	width: number,
): string[] {
	const room = width - FRAME_WIDTH;
	const top = column(
		{},
		text(theme.bold(theme.fg("accent", oneLine(dialog.title)))),
		dialog.hint ? text(theme.fg("muted", clean(dialog.hint))) : null,
	);
	return drawFrame(theme, "border", width, [
		...draw(top, room),
		"",
		state.field,
		"",
		keyLine(theme, state.hints, room),
	]);
}
