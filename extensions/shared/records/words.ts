import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** What the user typed into a dialog or a command. It reaches the model by other routes, so summaries look here. */
export const WORDS_ENTRY = "pylon.words";

export interface Words {
	/** What the words were in reply to. Not the user's own text. */
	about: string;
	text: string;
	/** The offered answer that the user took instead of typing one. */
	picked?: string;
}

export const recordWords = (pi: ExtensionAPI, words: Words): void =>
	pi.appendEntry(WORDS_ENTRY, { version: 1, ...words });
