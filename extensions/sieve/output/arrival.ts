import type { BashToolDetails, ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import type { Host } from "../../shared/capability.ts";
import { resolveExistingPath } from "../../shared/file-changes.ts";
import { type FileDetails, revisionTag } from "../../shared/numbered.ts";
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

async function trimOutput(host: Host, event: ToolResultEvent): Promise<ToolResultEventResult | undefined> {
	const [block, ...others] = event.content;
	if (block?.type !== "text") return undefined;
	const path = (event.details as BashToolDetails | undefined)?.fullOutputPath;
	const unmasked = path && readIfSmall(path)?.toString();
	const whole = unmasked && ((await host.bus.ask("guard.masker"))?.(unmasked) ?? unmasked);
	const handle = revisionTag(event.toolCallId + block.text);
	const text = trim({ command: String(event.input.command), result: block.text, whole, handle });
	if (text === block.text) return undefined;
	return {
		content: [{ type: "text", text }, ...others],
		structuredContent: event.structuredContent,
		...withDetails(event, { handle, original: block.text, log: whole ? path : undefined }),
	};
}

/** Answers `tool_result`: a result changed before it is first sent costs no cache. */
export async function receive(
	host: Host,
	settings: SieveSettings,
	event: ToolResultEvent,
	cwd: string,
): Promise<ToolResultEventResult | undefined> {
	// What one tool gets from another never reaches the model.
	if (event.parentToolCallId) return undefined;
	if (["read", "edit", "write"].includes(event.toolName)) return addFingerprint(event, cwd);
	if (!["bash", "powershell"].includes(event.toolName)) return undefined;
	return (await settings.get())["sieve.mode"] === "on" ? trimOutput(host, event) : undefined;
}
