import type { AgentMessage } from "@earendil-works/pi-agent-core";
import {
	type ProjectedSessionEntry,
	type SessionBoundaryDraft,
	type SessionEntry,
	sessionEntryToContextMessages,
} from "@earendil-works/pi-coding-agent";
import { tokensOf } from "../fold/context.ts";

/** The context as Pi would project it, and its prefix cache. Pi's own projection starts over at every entry. */
export class ReplayContext {
	readonly branch: SessionEntry[] = [];
	entries: ProjectedSessionEntry[] = [];
	/** The size of the messages, and of those that the last request left in the cache. */
	tokens = 0;
	cached = 0;
	readonly #byId = new Map<string, ProjectedSessionEntry>();

	append(entry: SessionEntry): void {
		this.branch.push(entry);
		const messages = sessionEntryToContextMessages(entry).filter(({ role }) => role !== "system");
		const projected = { sourceEntry: entry, messages };
		this.#byId.set(entry.id, projected);
		if (entry.type === "compaction") {
			const start = this.entries.findIndex(({ sourceEntry }) => sourceEntry.id === entry.firstKeptEntryId);
			const kept = start < 0 ? [] : this.entries.slice(start);
			this.entries = [projected, ...kept.filter(({ sourceEntry }) => sourceEntry.type !== "compaction")];
			this.tokens = tokensOf(this.entries.flatMap((other) => other.messages));
			this.cached = 0;
			return;
		}
		this.entries.push(projected);
		this.tokens += tokensOf(messages);
		const target = entry.type === "context_edit" && this.#byId.get(entry.targetId);
		if (!target) return;
		const edited = sessionEntryToContextMessages(target.sourceEntry).flatMap((message) =>
			entry.replacement ? ({ ...message, ...entry.replacement } as AgentMessage) : [],
		);
		this.tokens += tokensOf(edited) - tokensOf(target.messages);
		target.messages = edited;
		this.cached = 0;
	}

	commit(drafts: SessionBoundaryDraft[]): void {
		for (const draft of drafts) {
			this.append({ id: `draft-${this.branch.length}`, parentId: null, timestamp: "", ...draft } as SessionEntry);
		}
	}
}
