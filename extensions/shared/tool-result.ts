import type { RowDetails } from "./ui/views.ts";

export interface ToolResult {
	content: { type: "text"; text: string }[];
	details: RowDetails;
}

/** `text` is for the model, and `summary` for the tool's row in the transcript. */
export const toolResult = (text: string, summary?: string): ToolResult => ({
	content: [{ type: "text", text }],
	details: { summary },
});
