import { oneLine } from "../../shared/text.ts";
import type { TextField } from "../../shared/ui/views.ts";
import { drawTextField } from "../ink/text-field.ts";
import { type Controller, createField, drawField, hint, intentOf, type Stage } from "./controller.ts";

export function textFieldController(dialog: TextField, { theme, keys, finish }: Stage): Controller {
	const field = createField(theme);
	const hints = [hint(keys, "confirm", "confirm"), hint(keys, "cancel", "close")];
	// Typed rather than set, which leaves the cursor at its end.
	field.handleInput(oneLine(dialog.initial ?? ""));

	function shown() {
		if (!dialog.masked) return field;
		const dots = createField(theme);
		dots.setValue("•".repeat([...field.getValue()].length));
		return dots;
	}

	return {
		draw: (size) => drawTextField(dialog, { field: drawField(shown(), size), hints }, theme, size.width),
		press(data) {
			const intent = intentOf(keys, data);
			if (intent === "confirm") finish({ text: field.getValue() });
			else if (intent === "cancel") finish(undefined);
			else field.handleInput(data);
		},
	};
}
