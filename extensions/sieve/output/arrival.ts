import type { BashToolDetails, ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { load } from "../../shared/capability.ts";
import { resolveExistingPath } from "../../shared/file-changes.ts";
import { type FileDetails, revisionTag } from "../../shared/numbered.ts";
import { commandOf, SHELLS } from "../../shared/summary/calls.ts";
import { textOf } from "../../shared/text.ts";
import type { PrintedFile, SieveDetails } from "../details.ts";
import { readIfSmall } from "../disk.ts";
import type { SieveSettings } from "../settings.ts";
import { printsFiles, trim } from "./trim.ts";

type Additions = Omit<NonNullable<SieveDetails["sieve"]>, "version">;

const withDetails = ({ details }: ToolResultEvent, more: Additions) => ({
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

function printedFile(path: string): PrintedFile {
	const bytes = readIfSmall(path);
	if (!bytes) return { fingerprint: "" };
	let lineCount = 0;
	for (let at = 0; at < bytes.length; at = bytes.indexOf("\n", at) + 1 || bytes.length) lineCount++;
	return { fingerprint: revisionTag(bytes), lineCount };
}

/** The same for the files that a command such as `cat` printed. Their lengths tell where each ends in the output. */
async function printedFiles({ toolName, input, isError }: ToolResultEvent, cwd: string): Promise<Additions["printed"]> {
	const command = commandOf(toolName, input) ?? "";
	if (isError || !printsFiles(command)) return undefined;
	const { shellViews } = await load(() => import("../working-set/shell-views.ts"));
	const paths = new Set(shellViews(command, cwd).flatMap(({ path }) => path ?? []));
	return paths.size ? Object.fromEntries([...paths].map((path) => [path, printedFile(path)])) : undefined;
}

/** Pi's file of an output that it cut, unless an earlier handler changed the result and left the file as it was. */
function wholeLog({ details }: ToolResultEvent, result: string): { path: string; text: string } | undefined {
	const path = (details as BashToolDetails | undefined)?.fullOutputPath;
	const text = path && readIfSmall(path)?.toString();
	const shown = result.slice(0, result.lastIndexOf("\n\n[Showing "));
	return path && text?.trimEnd().endsWith(shown.trimEnd()) ? { path, text } : undefined;
}

async function trimOutput(
	event: ToolResultEvent,
	printed: Additions["printed"],
): Promise<ToolResultEventResult | undefined> {
	// Earlier handlers put their notes in blocks of their own.
	const [output] = event.content
		.filter((block) => block.type === "text")
		.sort((one, other) => other.text.length - one.text.length);
	if (!output) return undefined;
	const log = wholeLog(event, output.text);
	const handle = revisionTag(event.toolCallId + output.text);
	const text = await trim({ command: String(event.input.command), result: output.text, whole: log?.text, handle });
	if (text === output.text) return undefined;
	return {
		content: event.content.map((block) => (block === output ? { ...output, text } : block)),
		structuredContent: event.structuredContent,
		...withDetails(event, { printed, handle, original: textOf(event.content), log: log?.path }),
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
	if (!SHELLS.includes(event.toolName)) return undefined;
	const printed = await printedFiles(event, cwd);
	const trimmed = (await settings.get())["sieve.mode"] === "on" ? await trimOutput(event, printed) : undefined;
	return trimmed ?? (printed && withDetails(event, { printed }));
}
