import type { KeybindingsManager, Theme } from "@earendil-works/pi-coding-agent";
import { Input, matchesKey } from "@earendil-works/pi-tui";
import type { Reply } from "../../shared/ui/views.ts";
import { FRAME_WIDTH, type Size } from "../ink/frame.ts";

/** What a dialog is given to work with. */
export interface Stage {
	theme: Theme;
	keys: KeybindingsManager;
	/** Aborts when the dialog closes. */
	closed: AbortSignal;
	redraw(): void;
	finish(reply: Reply | undefined): void;
}

/** A dialog's state and keys. Its look is a pure function in `ink/`. */
export interface Controller {
	draw(size: Size): string[];
	press(data: string): void;
}

export type Intent = "up" | "down" | "pageUp" | "pageDown" | "confirm" | "cancel";

export function intentOf(keys: KeybindingsManager, data: string): Intent | undefined {
	const intents = ["up", "down", "pageUp", "pageDown", "confirm", "cancel"] as const;
	return intents.find((intent) => keys.matches(data, `tui.select.${intent}`));
}

/** The pages that a key scrolls. In fullscreen Pi takes the page keys for the transcript, so the arrows do it too. */
export function pagesOf(keys: KeybindingsManager, data: string): number {
	const intent = intentOf(keys, data);
	if (intent === "pageUp" || matchesKey(data, "left")) return -1;
	return intent === "pageDown" || matchesKey(data, "right") ? 1 : 0;
}

export function hint(keys: KeybindingsManager, intent: Intent, meaning: string): string {
	return `${keys.getKeys(`tui.select.${intent}`)[0]?.replace("escape", "esc")} ${meaning}`;
}

export const step = (index: number, intent: "up" | "down", length: number): number =>
	(index + (intent === "up" ? length - 1 : 1)) % Math.max(1, length);

export function createField(theme: Theme, placeholder?: string): Input {
	const field = new Input({ prompt: "› ", placeholder, placeholderStyle: (text) => theme.fg("dim", text) });
	field.focused = true;
	return field;
}

export const drawField = (field: Input, { width }: Size): string => field.render(width - FRAME_WIDTH).join("");
