// From a tool call's arguments to a question for the index, and from its answer to a result.
import { isAbsolute, sep } from "node:path";
import { aborted } from "node:util";
import { resolveToolPath } from "../shared/file-changes.ts";
import { canonical, gitPath } from "../shared/paths.ts";
import { type ToolResult, toolResult } from "../shared/tool-result.ts";
import type { CodeIndex } from "./code-index.ts";
import type { SymbolSearch } from "./indexer/protocol.ts";

const LONGEST_QUERY = 500;

export type SearchInput = Partial<Omit<SymbolSearch, "within">> & { path?: string };

/** Results give paths from the root, so that reading comes first. Other tools read a path from the working folder. */
function readingsOf(path: string, root: string, cwd: string): string[] {
	const here = canonical(cwd);
	const absolute = (path.startsWith(".") ? [here, root] : [root, here]).map((base) => resolveToolPath(path, base));
	const readings = absolute
		.map((full) => (full.startsWith(cwd + sep) ? here + full.slice(cwd.length) : full))
		.map((full) => gitPath(root, full === cwd ? here : full))
		.filter((near) => !/^\.\.(\/|$)/.test(near) && !isAbsolute(near));
	if (readings.length === 0) throw new Error(`${path} is outside the project, and so not indexed. Use grep.`);
	return readings;
}

function askIndex(index: CodeIndex, name: "symbols" | "text" | "graph", input: SearchInput, cwd: string) {
	const { query = "", path, ...filters } = input;
	const within = path ? readingsOf(path, index.root, cwd) : undefined;
	if (query.length > LONGEST_QUERY)
		throw new Error(`The query is longer than ${LONGEST_QUERY} characters. Shorten it.`);
	if (query.trim()) return index.ask(name, { ...filters, query, within });
	if (name === "symbols" && within) return index.ask("outline", within);
	throw new Error(name === "symbols" ? "Give a query, or a file's path for its outline." : "The query is empty.");
}

export async function search(
	index: CodeIndex,
	name: "symbols" | "text" | "graph",
	input: SearchInput,
	cwd: string,
	signal?: AbortSignal,
): Promise<ToolResult> {
	const asked = askIndex(index, name, input, cwd);
	if (signal) await Promise.race([asked, aborted(signal, asked)]);
	if (signal?.aborted) throw new Error("The search was cancelled.");
	const { text, summary, view } = await asked;
	const base = canonical(cwd) === index.root ? "" : `[Paths are relative to ${index.root}]\n`;
	const result = toolResult(base + text, summary);
	return view ? { ...result, details: Object.assign(result.details, { view }) } : result;
}
