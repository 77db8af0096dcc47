import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Profile } from "../contract/children.ts";

/** The custom entry that marks the start of a run, and the `kind` of the usage entries that carry its cost. */
export const recordOf = (profile: Profile): string => `pylon.child.${profile}`;

export const countRuns = (entries: SessionEntry[], profile?: Profile): number =>
	entries.filter((entry) => entry.type === "custom" && entry.customType.startsWith(`pylon.child.${profile ?? ""}`))
		.length;

export const costOf = (entries: SessionEntry[], profile: Profile): number =>
	entries.reduce(
		(sum, entry) => (entry.type === "usage" && entry.kind === recordOf(profile) ? sum + entry.usage.cost.total : sum),
		0,
	);
