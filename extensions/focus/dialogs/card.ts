import type { Input } from "@earendil-works/pi-tui";
import type { Card } from "../../shared/ui/views.ts";
import { drawCard, layOutCard } from "../ink/card.ts";
import { type Controller, createField, drawField, hint, intentOf, pagesOf, type Stage, step } from "./controller.ts";

/** A card takes no answer until the user has stopped typing for this long: those keys were meant for the editor. */
export const QUIET_MS = 400;

export function cardController(card: Card, { theme, keys, closed, redraw, finish }: Stage): Controller {
	let selected = Math.max(
		0,
		card.choices.findIndex(({ id }) => id === card.initial),
	);
	let scroll = { offset: 0, page: 0 };
	let field: Input | undefined;
	let layout: (ReturnType<typeof layOutCard> & { width: number }) | undefined;
	let armed = false;
	const arming = setTimeout(() => {
		armed = true;
		redraw();
	}, QUIET_MS);
	closed.addEventListener("abort", () => clearTimeout(arming));

	function hints(): string[] {
		if (field) return [hint(keys, "confirm", "send"), hint(keys, "cancel", "back")];
		return armed ? ["↑↓ choose", hint(keys, "confirm", "confirm"), hint(keys, "cancel", "dismiss")] : [];
	}

	function type(into: Input, data: string) {
		const [intent, text] = [intentOf(keys, data), into.getValue().trim()];
		if (intent === "cancel") field = undefined;
		else if (intent !== "confirm") into.handleInput(data);
		else if (text) finish({ id: card.choices[selected]?.id, text });
	}

	return {
		draw(size) {
			if (layout?.width !== size.width) layout = { ...layOutCard(card, theme, size.width), width: size.width };
			const drawnField = field && drawField(field, size);
			const state = { selected, offset: scroll.offset, field: drawnField, hints: hints() };
			const { lines, ...window } = drawCard(card, layout, state, theme, size);
			scroll = window;
			return lines;
		},
		press(data) {
			if (field) return type(field, data);
			const [intent, pages, choice] = [intentOf(keys, data), pagesOf(keys, data), card.choices[selected]];
			if (!armed || !(intent || pages)) {
				armed = false;
				arming.refresh();
			} else if (pages) scroll.offset += pages * scroll.page;
			else if (intent === "up" || intent === "down") selected = step(selected, intent, card.choices.length);
			else if (intent === "cancel") finish(undefined);
			else if (choice?.prompt) field = createField(theme);
			else finish({ id: choice?.id });
		},
	};
}
