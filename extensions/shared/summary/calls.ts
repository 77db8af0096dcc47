import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ToolCall } from "@earendil-works/pi-ai";
import { patchSections } from "../file-changes.ts";
import { textOf } from "../text.ts";

/** Pi's tools that run a `command`. */
export const SHELLS = ["bash", "powershell"];

/** The command that a call runs, fit for a Bash parser: to PowerShell a backslash separates folders. */
export function commandOf(toolName: string, { command }: Record<string, unknown>): string | undefined {
	if (typeof command !== "string" || ![...SHELLS, "heartbeat_start"].includes(toolName)) return undefined;
	return toolName === "powershell" ? command.replaceAll("\\", "/") : command;
}

/** A tool call together with its outcome. */
export interface FinishedCall {
	name: string;
	input: Record<string, unknown>;
	isError: boolean;
	/** A call made by another tool keeps only its error. */
	output: string;
	details?: unknown;
}

/** Takes a branch's messages in order, and returns the calls that each one finishes, nested calls first. */
export function pairCalls(): (message: AgentMessage) => FinishedCall[] {
	let open: ToolCall[] = [];
	return (message) => {
		if (message.role === "assistant") open = message.content.filter((block) => block.type === "toolCall");
		if (message.role !== "toolResult") return [];
		const { toolName: name, toolCallId, isError, details, content, nestedCalls } = message;
		const nested = (nestedCalls?.calls ?? []).map((call) => ({
			name: call.name,
			input: call.arguments ?? {},
			isError: call.status !== "ok",
			output: call.error ?? "",
		}));
		const input = open.find(({ id }) => id === toolCallId)?.arguments ?? {};
		return [...nested, { name, input, isError, details, output: textOf(content) }];
	};
}

/** The argument that says most about a call: its command, its path, or else all of them. */
export function subjectOf({ input }: Pick<FinishedCall, "input">): string {
	const subject = input.command ?? input.path;
	return typeof subject === "string" ? subject : JSON.stringify(input);
}

/** As typed in the call. Unlike `fileChanges`, it does not look at the disk. */
export function pathsChangedBy({ name, input: { path, patch } }: FinishedCall): string[] {
	if (name === "apply_patch" && typeof patch === "string") {
		return patchSections(patch).flatMap((section) => [section.path, section.moveTo ?? []].flat());
	}
	return (name === "edit" || name === "write") && typeof path === "string" ? [path] : [];
}
