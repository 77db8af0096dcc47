import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { newestFirst, type Session } from "../../shared/branch.ts";
import { VERIFICATION_ENTRY, Verification } from "../../shared/records/verification.ts";
import { textOf } from "../../shared/text.ts";
import type { NoteEvent } from "./note.ts";

export const NOTES_MESSAGE = "pylon.notes";

const isCut = ({ type }: SessionEntry) => type === "compaction" || type === "context_edit";
const isFailedCheck = (entry: SessionEntry) =>
	entry.type === "custom" &&
	entry.customType === VERIFICATION_ENTRY &&
	Verification.safeParse(entry.data).data?.state === "failed";

/** Follows a branch as it grows, for what notes depend on. Each call reads only the entries that are new. */
export function watchContext(session: Session) {
	let leafId = session.getLeafId();
	let delivered: string | undefined;
	const events = new Set<NoteEvent>();

	function catchUp() {
		const added: SessionEntry[] = [];
		for (const entry of newestFirst(session)) {
			if (entry.id === leafId) break;
			added.push(entry);
		}
		const oldest = added.at(-1);
		const hasGrown = (oldest ? oldest.parentId : session.getLeafId()) === leafId;
		leafId = session.getLeafId();
		if (!hasGrown || added.some((item) => isCut(item) || item.type === "custom_message")) delivered = undefined;
		if (hasGrown && added.some(isCut)) events.add("after-compaction");
		if (hasGrown && added.some(isFailedCheck)) events.add("verification-failed");
	}

	return {
		/** The events since the last call. */
		takeEvents(): NoteEvent[] {
			catchUp();
			const taken = [...events];
			events.clear();
			return taken;
		},

		/** Whether the model's next request carries this text in a delivered note. */
		shows(text: string): boolean {
			catchUp();
			delivered ??= session
				.buildSessionProjection()
				.messages.flatMap((message) =>
					message.role === "custom" && message.customType === NOTES_MESSAGE ? textOf(message.content) : [],
				)
				.join("\n");
			return delivered.includes(text);
		},
	};
}
