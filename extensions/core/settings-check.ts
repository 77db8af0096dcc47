import { fuzzyFilter } from "@earendil-works/pi-tui";
import type { Host } from "../shared/capability.ts";
import { meantWord } from "../shared/misspelling.ts";
import { resolveSettings } from "../shared/settings/resolve.ts";
import { trackSources } from "../shared/settings/settings.ts";
import { oneLine } from "../shared/text.ts";
import { allSettings, roster } from "./roster.ts";

export function didYouMean(key: string, keys: string[]): string {
	const nearest = meantWord(key, keys) ?? fuzzyFilter(keys, key, (candidate) => candidate)[0];
	return nearest ? ` Did you mean "${nearest}"?` : "";
}

/** Everything in the settings that is being ignored, each naming its file and key. */
export async function settingsProblems(host: Host): Promise<string[]> {
	const sources = trackSources(host)();
	const members = await roster(host.bus);
	const table = allSettings(members);
	const { problems, unknown } = resolveSettings(table, sources);
	// A key that nobody knows may belong to a capability that is switched off.
	const misspelt = members.every(({ description }) => description) ? unknown : [];
	return [
		...problems,
		...misspelt.map(({ source, key }) => `${source}: "${key}" is not a setting.${didYouMean(key, Object.keys(table))}`),
	];
}

export async function warnOfProblems(host: Host): Promise<void> {
	const problems = await settingsProblems(host).catch((error) => (host.signal.aborted ? [] : [String(error)]));
	if (problems.length === 0 || host.signal.aborted) return;
	const text = problems.slice(0, 5).map(oneLine).join("\n");
	if (host.ctx.hasUI) host.ctx.ui.notify(text, "warning");
	else console.error(text);
}
