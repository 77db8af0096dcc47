// What the model is told of each tool. This file loads at start-up, and what the tools do on their first call.
import { defineTool, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { type Host, load, once } from "../shared/capability.ts";
import type { CodeIndex } from "./code-index.ts";
import type { Loadout } from "./loadout/loadout.ts";
import type { SearchInput } from "./search.ts";

const annotations = { readOnlyHint: true };
const optional = Type.Optional(Type.String());

export function indexTools(index: () => Promise<CodeIndex>): ToolDefinition[] {
	const searches = once(() => load(() => import("./search.ts")));
	const run = async (name: "symbols" | "text" | "graph", input: SearchInput, cwd: string, signal?: AbortSignal) =>
		(await searches()).search(await index(), name, input, cwd, signal);
	return [
		defineTool({
			name: "symbol_search",
			label: "Symbols",
			description:
				"Find declarations by name, prefix or camel humps. body adds the best match's code. With only path, outlines that file. Cheaper than grep and read.",
			parameters: Type.Object({
				query: optional,
				kind: optional,
				path: optional,
				language: optional,
				body: Type.Optional(Type.Boolean()),
			}),
			annotations,
			execute: (_id, input, signal, _update, { cwd }) => run("symbols", input, cwd, signal),
		}),
		defineTool({
			name: "code_search",
			label: "Search",
			description:
				"Ranked search of the project for words or identifiers, not regex. Gives lines with their enclosing declaration. path is a folder, file or glob.",
			parameters: Type.Object({ query: Type.String(), path: optional }),
			annotations,
			execute: (_id, input, signal, _update, { cwd }) => run("text", input, cwd, signal),
		}),
		defineTool({
			name: "relationship_graph",
			label: "Relationships",
			description: "List a name's declarations, callers and importers, by syntax alone. path narrows the last two.",
			parameters: Type.Object({ query: Type.String({ description: "The exact name" }), path: optional }),
			exposure: "deferred",
			annotations,
			execute: (_id, input, signal, _update, { cwd }) => run("graph", input, cwd, signal),
		}),
	];
}

export const sessionTools = (host: Host): ToolDefinition[] => [
	defineTool({
		name: "search_sessions",
		label: "Past sessions",
		description: "Search the messages of this project's past Pi sessions for all of the words, newest first.",
		parameters: Type.Object({
			query: Type.String(),
			allProjects: Type.Optional(Type.Boolean({ description: "Only if the user asks" })),
		}),
		exposure: "deferred",
		annotations,
		execute: async (_id, input, signal) =>
			(await load(() => import("./sessions/search.ts"))).searchSessions(host, input, signal),
	}),
	defineTool({
		name: "session_stats",
		label: "Session stats",
		description: "Messages, tool calls, tokens and cost of this Pi session, or of a past one by its id.",
		parameters: Type.Object({ id: optional }),
		exposure: "deferred",
		annotations,
		execute: async (_id, { id }, signal) =>
			(await load(() => import("./sessions/stats.ts"))).sessionStats(host, id, signal),
	}),
];

export const loaderTool = (host: Host, loadout: Loadout): ToolDefinition =>
	defineTool({
		name: "search_tools",
		label: "Load tools",
		description: "Load more tools, by name or need.",
		parameters: Type.Object({ query: Type.String() }),
		exposure: "model-only",
		annotations,
		// Pi then lets MCP servers finish connecting first.
		reachesTools: () => "all",
		directCallError(name, { declared, getExposure }) {
			const isUnloaded =
				!declared.some((tool) => tool.name === name) && loadout.isLoadable({ name, exposure: getExposure(name) });
			return isUnloaded ? `Load ${name} with search_tools first.` : undefined;
		},
		prepareLoadout({ registered, getExposure }) {
			const kinds = loadout.kinds(registered.map(({ name }) => ({ name, exposure: getExposure(name) })));
			return kinds.length > 0 ? { descriptions: { search_tools: `Load more tools: ${kinds.join(", ")}.` } } : {};
		},
		execute: async (_id, { query }) =>
			(await load(() => import("./loadout/search.ts"))).searchTools(host, loadout, query),
	});
