import type { BashToolDetails, ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { resolveExistingPath } from "../../shared/file-changes.ts";
import { type FileDetails, revisionTag } from "../../shared/numbered.ts";
import { textOf } from "../../shared/text.ts";
import type { SieveDetails } from "../details.ts";
import { readIfSmall } from "../disk.ts";
import type { SieveSettings } from "../settings.ts";
import { trim } from "./trim.ts";

const withDetails = ({ details }: ToolResultEvent, more: Omit<NonNullable<SieveDetails["sieve"]>, "version">) => ({
	details: { ...(details as object | undefined), sieve: { version: 1, ...more } } satisfies SieveDetails,
});

/** Pi's own file tools leave no fingerprint, and without one a later change on disk would go unnoticed. */
function addFingerprint(event: ToolResultEvent, cwd: string): ToolResultEventResult | undefined {
	const { view, revisions } = (event.details ?? {}) as FileDetails;
	const { path } = event.input;
	if (event.isError || view || revisions || typeof path !== "string") return undefined;
	const bytes = readIfSmall(resolveExistingPath(path, cwd));
	return withDetails(event, { fingerprint: bytes ? revisionTag(bytes) : "" });
}

/** Pi's file of an output that it cut, unless an earlier handler changed the result and left the file as it was. */
function wholeLog({ details }: ToolResultEvent, result: string): { path: string; text: string } | undefined {
	const path = (details as BashToolDetails | undefined)?.fullOutputPath;
	const text = path && readIfSmall(path)?.toString();
	const shown = result.slice(0, result.lastIndexOf("\n\n[Showing "));
	return path && text?.trimEnd().endsWith(shown.trimEnd()) ? { path, text } : undefined;
}

function trimOutput(event: ToolResultEvent): ToolResultEventResult | undefined {
	// Earlier handlers put their notes in blocks of their own.
	const [output] = event.content
		.filter((block) => block.type === "text")
		.sort((one, other) => other.text.length - one.text.length);
	if (!output) return undefined;
	const log = wholeLog(event, output.text);
	const handle = revisionTag(event.toolCallId + output.text);
	const text = trim({ command: String(event.input.command), result: output.text, whole: log?.text, handle });
	if (text === output.text) return undefined;
	return {
		content: event.content.map((block) => (block === output ? { ...output, text } : block)),
		structuredContent: event.structuredContent,
		...withDetails(event, { handle, original: textOf(event.content), log: log?.path }),
	};
}

/** Answers `tool_result`: a result changed before it is first sent costs no cache. */
export async function receive(
	settings: SieveSettings,
	event: ToolResultEvent,
	cwd: string,
): Promise<ToolResultEventResult | undefined> {
	// What one tool gets from another never reaches the model.
	if (event.parentToolCallId) return undefined;
	if (["read", "edit", "write"].includes(event.toolName)) return addFingerprint(event, cwd);
	if (!["bash", "powershell"].includes(event.toolName)) return undefined;
	return (await settings.get())["sieve.mode"] === "on" ? trimOutput(event) : undefined;
}
