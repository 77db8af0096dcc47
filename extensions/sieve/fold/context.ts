import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { estimateTokens, type ProjectedSessionEntry, type SessionEntry } from "@earendil-works/pi-coding-agent";
import { FOLD_ENTRY, type FoldRecord } from "../../shared/records/fold.ts";

/** The entries since the last compaction, each with the messages that the model still gets of it. */
export type Context = readonly ProjectedSessionEntry[];

const sizes = new WeakMap<AgentMessage, number>();

export function tokensOf(messages: readonly AgentMessage[]): number {
	return messages.reduce((sum, message) => {
		const size = sizes.get(message) ?? estimateTokens(message);
		sizes.set(message, size);
		return sum + size;
	}, 0);
}

export const idOf = ({ sourceEntry }: ProjectedSessionEntry): string => sourceEntry.id;

export const hasRole = (entry: SessionEntry, role: AgentMessage["role"]): boolean =>
	entry.type === "message" && entry.message.role === role;

/** A step is one message of the model's, with the results of its calls. */
export const startsStep = ({ messages }: ProjectedSessionEntry): boolean => messages[0]?.role === "assistant";

/** Pi lets a `context_edit` take out only these. */
export const canFold = ({ messages: [message] }: ProjectedSessionEntry): boolean =>
	message !== undefined && ["user", "assistant", "toolResult", "custom"].includes(message.role);

export const foldableTokens = (entries: Context): number =>
	entries.reduce((sum, entry) => sum + (canFold(entry) ? tokensOf(entry.messages) : 0), 0);

export const isFoldMessage = (entry: SessionEntry): boolean =>
	entry.type === "custom_message" && entry.customType === FOLD_ENTRY;

export const foldRecordOf = (entry: SessionEntry): FoldRecord | undefined =>
	entry.type === "custom" && entry.customType === FOLD_ENTRY ? (entry.data as FoldRecord) : undefined;
