import type { CustomEntry, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";

export type Session = ExtensionContext["sessionManager"];

/** The current branch from its leaf back. Unlike `getBranch`, it costs only as much as is read of it. */
export function* newestFirst(session: Session): Generator<SessionEntry> {
	for (let entry = session.getLeafEntry(); entry; entry = session.getEntry(entry.parentId ?? "")) yield entry;
}

/** A reader of the newest custom entry of one type on the current branch. Each call walks only the new entries. */
export function trackLatest(customType: string): (session: Session) => CustomEntry | undefined {
	let known: { leafId: string | null; latest?: CustomEntry } = { leafId: null };
	function findLatest(session: Session) {
		for (const entry of newestFirst(session)) {
			if (entry.id === known.leafId) return known.latest;
			if (entry.type === "custom" && entry.customType === customType) return entry;
		}
		return undefined;
	}
	return (session) => {
		known = { leafId: session.getLeafId(), latest: findLatest(session) };
		return known.latest;
	};
}
