import type { CustomEntry, ExtensionContext } from "@earendil-works/pi-coding-agent";

type Session = ExtensionContext["sessionManager"];

/** A reader of the newest custom entry of one type on the current branch. Each call walks only the new entries. */
export function trackLatest(customType: string): (session: Session) => CustomEntry | undefined {
	let known: { leafId: string | null; latest?: CustomEntry } = { leafId: null };
	return (session) => {
		let entry = session.getLeafEntry();
		while (entry && entry.id !== known.leafId && !(entry.type === "custom" && entry.customType === customType)) {
			entry = entry.parentId ? session.getEntry(entry.parentId) : undefined;
		}
		const latest = entry?.id === known.leafId ? known.latest : (entry as CustomEntry | undefined);
		known = { leafId: session.getLeafId(), latest };
		return latest;
	};
}
