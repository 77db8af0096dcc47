import { fuzzyFilter } from "@earendil-works/pi-tui";
import { messageOf } from "../../shared/text.ts";
import type { Block, Picker } from "../../shared/ui/views.ts";
import { drawBlocks } from "../ink/blocks.ts";
import { FRAME_WIDTH } from "../ink/frame.ts";
import { drawPicker } from "../ink/picker.ts";
import { type Controller, createField, drawField, hint, intentOf, pagesOf, type Stage, step } from "./controller.ts";

export function pickerController(picker: Picker, { theme, keys, redraw, finish }: Stage): Controller {
	const field = createField(theme, "type to filter");
	const hints = ["↑↓ choose", hint(keys, "confirm", "select"), hint(keys, "cancel", "close")];
	let matches = picker.items;
	let selected = 0;
	let scroll = { offset: 0, page: 0 };
	let preview: { blocks: Block[]; width?: number; lines?: string[] } = { blocks: [] };

	function select(index: number) {
		selected = index;
		const id = matches[index]?.id;
		if (id === undefined) preview = { blocks: [] };
		else void loadPreview(id);
	}

	async function loadPreview(id: string) {
		const blocks = await picker
			.preview?.(id)
			.catch((error): Block[] => [{ kind: "text", tone: "error", text: messageOf(error) }]);
		if (!blocks || id !== matches[selected]?.id) return;
		preview = { blocks };
		scroll.offset = 0;
		redraw();
	}

	function filter(data: string) {
		const before = field.getValue();
		field.handleInput(data);
		if (field.getValue() === before) return;
		matches = fuzzyFilter(picker.items, field.getValue(), ({ label }) => label);
		select(0);
	}

	select(
		Math.max(
			0,
			matches.findIndex(({ id }) => id === picker.initial),
		),
	);
	return {
		draw(size) {
			const width = size.width - FRAME_WIDTH;
			if (preview.width !== width) preview = { ...preview, width, lines: drawBlocks(preview.blocks, theme, width) };
			const state = {
				matches,
				selected,
				hints,
				field: drawField(field, size),
				preview: preview.lines ?? [],
				offset: scroll.offset,
			};
			const { lines, ...window } = drawPicker(picker, state, theme, size);
			scroll = window;
			return lines;
		},
		press(data) {
			const [intent, pages, item] = [intentOf(keys, data), pagesOf(keys, data), matches[selected]];
			if (pages && scroll.page) scroll.offset += pages * scroll.page;
			else if (intent === "up" || intent === "down") select(step(selected, intent, matches.length));
			else if (intent === "cancel") finish(undefined);
			else if (intent !== "confirm") filter(data);
			else if (item) finish({ id: item.id });
		},
	};
}
