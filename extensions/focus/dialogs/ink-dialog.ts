import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../shared/text.ts";
import type { Dialog, Reply } from "../../shared/ui/views.ts";
import { cached } from "../cached.ts";
import { cardController } from "./card.ts";
import type { Controller, Stage } from "./controller.ts";
import { gridController } from "./grid.ts";
import { pickerController } from "./picker.ts";
import { textFieldController } from "./text-field.ts";

/** Rows that Pi keeps around a dialog: the footer, the working line and a little of the transcript. */
const ROWS_AROUND = 6;

export function controllerFor(dialog: Dialog, stage: Stage): Controller {
	if (dialog.kind === "card") return cardController(dialog, stage);
	if (dialog.kind === "grid") return gridController(dialog, stage);
	return dialog.kind === "picker" ? pickerController(dialog, stage) : textFieldController(dialog, stage);
}

/** Shows a dialog in the editor's place. */
export async function inkDialog(
	ui: ExtensionUIContext,
	dialog: Dialog,
	signal: AbortSignal,
): Promise<Reply | undefined> {
	const closing = new AbortController();
	// After a reload Pi never settles `custom`, so the outcome does not hang on it.
	const outcome = Promise.withResolvers<Reply | undefined>();
	const blocked = { kind: "question", message: oneLine(dialog.title) } as const;
	ui.custom<void>(
		(tui, theme, keys, done) => {
			let revision = 0;
			const redraw = () => {
				revision++;
				tui.requestRender();
			};
			const finish = (reply: Reply | undefined) => {
				outcome.resolve(reply);
				done();
			};
			signal.addEventListener("abort", () => finish(undefined), { signal: closing.signal });
			const controller = controllerFor(dialog, { theme, keys, closed: closing.signal, redraw, finish });
			const view = cached(
				(width) => controller.draw({ width, height: tui.terminal.rows - ROWS_AROUND }),
				() => `${revision} ${tui.terminal.rows}`,
			);
			return {
				...view,
				handleInput(data: string) {
					controller.press(data);
					redraw();
				},
				dispose: () => outcome.resolve(undefined),
			};
		},
		{ blocked },
	).catch(outcome.reject);
	return outcome.promise.finally(() => closing.abort());
}
