import {
	createToolSearchExtension,
	type ExtensionAPI,
	type ToolDefinition,
	type ToolInfo,
} from "@earendil-works/pi-coding-agent";
import type { Host } from "../../shared/capability.ts";
import { type ToolResult, toolResult } from "../../shared/tool-result.ts";
import { groupOf, type Loadout } from "./loadout.ts";

/** A server can have dozens of tools, so of a namespace only the best few load. */
const MOST_OF_NAMESPACE = 8;

/**
 * The tools that match, best first, less any that providers would refuse. Pi exports that ranking only inside its
 * `tool_search`, so this runs one on a list of its own.
 */
async function ranked(tools: ToolInfo[], query: string): Promise<ToolInfo[]> {
	const described = tools.map((tool) => {
		const [kind = "", , words = ""] = groupOf(tool.name) ?? [];
		// Repeated, so that they outweigh a chance word of another tool's description.
		return {
			...tool,
			exposure: "deferred" as const,
			description: `${`${kind} ${words} `.repeat(3)}${tool.description}`,
		};
	});
	let names: string[] = [];
	let searcher: ToolDefinition | undefined;
	const list: Pick<ExtensionAPI, "registerTool" | "getAllTools" | "getActiveTools" | "setActiveTools"> = {
		registerTool(tool) {
			searcher = tool as unknown as ToolDefinition;
		},
		getAllTools: () => described,
		getActiveTools: () => [],
		setActiveTools(matches) {
			names = matches;
		},
	};
	await createToolSearchExtension()(list as ExtensionAPI);
	await searcher?.execute("", { query, limit: tools.length + 1 }, undefined, undefined, undefined as never);
	return names.flatMap((name) => tools.find((tool) => tool.name === name) ?? []);
}

const singularWords = (text: string) => ` ${text.toLowerCase()} `.replace(/s?[^\w-]+/g, " ");

/** The tools that a query names, or whose kind it names, or else the best match. */
async function wantedBy(query: string, all: ToolInfo[], loadable: ToolInfo[]): Promise<ToolInfo[]> {
	const text = singularWords(query);
	const says = (phrase?: string) => phrase !== undefined && text.includes(singularWords(phrase));
	// "read" and "edit" are ordinary words too.
	const named = all.filter(({ name }) => says(name) && (/_/.test(name) || text === singularWords(name)));
	const matches = await ranked(loadable, query);
	const outright = matches.filter(({ name }) => says(name) || says(groupOf(name)?.[0]));
	const wanted = [...named.filter((tool) => !loadable.includes(tool)), ...outright];
	if (wanted.length > 0) return wanted;
	const namespace = matches[0]?.namespace?.name;
	return matches
		.filter((tool, index) => index === 0 || (namespace && tool.namespace?.name === namespace))
		.slice(0, MOST_OF_NAMESPACE);
}

export async function searchTools({ pi }: Host, loadout: Loadout, query: string): Promise<ToolResult> {
	const [all, active] = [pi.getAllTools(), pi.getActiveTools()];
	const loadable = all.filter((tool) => loadout.isLoadable(tool));
	const wanted = query.trim() ? (await wantedBy(query, all, loadable)).map(({ name }) => name) : [];
	const groups = wanted.flatMap((name) => [groupOf(name)]).filter(Boolean);
	const isWanted = (name: string) => wanted.includes(name) || groups.includes(groupOf(name));
	const fresh = loadable.map(({ name }) => name).filter((name) => isWanted(name) && !active.includes(name));
	if (fresh.length > 0) loadout.load(fresh);
	// Pi refuses some, such as those that `--tools` leaves out.
	const loaded = fresh.filter((name) => pi.getActiveTools().includes(name));
	const outcomes = {
		Loaded: loaded,
		"Already active": wanted.filter((name) => active.includes(name)),
		"Turned off by the user": wanted.filter((name) => loadout.isOff(name)),
	};
	const lines = Object.entries(outcomes).flatMap(([title, names]) =>
		names[0] ? `${title}: ${names.join(", ")}.` : [],
	);
	if (lines.length > 0) return toolResult(lines.join("\n"), loaded.join(", ") || "nothing new");
	const offered = new Set([...loadout.kinds(all), ...loadable.flatMap(({ namespace }) => namespace?.name ?? [])]);
	return toolResult(`No tool matches. There are tools for: ${[...offered].join(", ") || "nothing more"}.`, "no match");
}
