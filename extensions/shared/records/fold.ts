/** The custom message that carries a fold's text when no prompt can, and the custom entry that records each fold. */
export const FOLD_ENTRY = "pylon.fold";

export interface FoldRecord {
	version: 1;
	/** Estimated tokens of the conversation, without the system prompt and tools. */
	before: number;
	after: number;
	/** The part of `after` that is summary. */
	summary: number;
}
