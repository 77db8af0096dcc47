// Who calls and imports a name, by syntax alone: two things of one name are not told apart.
import { posix } from "node:path";
import type { Node, Tree } from "@vscode/tree-sitter-wasm";
import { count } from "../../shared/text.ts";
import type { Grammar } from "../parse/languages.ts";
import { readerOf } from "../parse/parser.ts";
import type { Catalog } from "./catalog.ts";
import { parseNameQuery } from "./names.ts";
import type { Answer, Search } from "./protocol.ts";
import { byPath, filesWithin } from "./scope.ts";
import { findDeclarations, formatMatch } from "./symbols.ts";
import { enclosing, excerpt, fullName } from "./text.ts";
import { escapePattern, matchWord, partsOf } from "./words.ts";

const MOST_ROWS = 25;
const MOST_PARSED = 4 * 1024 * 1024;

const IMPORT = /^(import_\w+|use_declaration|using_(directive|declaration)|namespace_use_declaration|preproc_include)$/;
/** Imports that the grammars take for a call, a command or an export. */
const LOADS =
	/^(require|import\(|include|source |\. |export\s+(type\s+)?[*{][^;]*\sfrom\b|(const|let|var)\b[^;]*=\s*require\()/;
const MAY_LOAD =
	/^(call|call_expression|command|export_statement|(lexical|variable)_declaration|(require|include)\w*)$/;
const CALL =
	/(^|_)(call|invocation)(_expression)?$|^(new_expression|object_creation_expression|command|jsx_(opening|self_closing)_element)$/;
const CALLEE_FIELDS = ["function", "method", "name", "constructor", "type", "macro"];

function isImport(node: Node): boolean {
	for (let outer: Node | null = node, up = 0; outer && up < 7; outer = outer.parent, up++) {
		if (/block|body/.test(outer.type)) return false;
		if (IMPORT.test(outer.type) || (MAY_LOAD.test(outer.type) && LOADS.test(outer.text.slice(0, 2000)))) return true;
	}
	return false;
}

/** Whether the name is the last word of what is called, type arguments aside. */
function isCalled(name: Node): boolean {
	for (let outer = name.parent, up = 0; outer && up < 4; outer = outer.parent, up++) {
		if (!CALL.test(outer.type)) continue;
		const call = outer;
		const callee = CALLEE_FIELDS.map((field) => call.childForFieldName(field)).find(Boolean) ?? call.firstNamedChild;
		if (!callee || name.startIndex < callee.startIndex || name.endIndex > callee.endIndex) return false;
		return /^((::)?<.*>)?$/s.test(callee.text.slice(name.endIndex - callee.startIndex));
	}
	// Ruby needs no parentheses.
	return name.parent?.type === "body_statement" && name.type === "identifier";
}

/** The places where `name` is called, and where it or one of the modules that declare it is imported. */
function usesIn(tree: Tree, text: string, name: string, modules: string[]) {
	const uses = new Map<number, { role: "call" | "import"; column: number }>();
	const mention = new RegExp(`(?<!\\w)(${[name, ...modules].map(escapePattern).join("|")})(?!\\w)`, "g");
	for (const { 0: word, index } of text.matchAll(mention)) {
		const node = tree.rootNode.descendantForIndex(index, index + word.length);
		if (!node || node.type.includes("comment")) continue;
		const isName = word === name && node.text === name && !node.type.includes("string");
		const role = isName && isCalled(node) ? "call" : isImport(node) ? "import" : undefined;
		if (role) uses.set(node.startPosition.row, { role, column: node.startPosition.column });
	}
	return uses;
}

/** What an import says to reach a file: its folder in Go and for an index file, and otherwise its own name. */
function moduleOf(path: string): string {
	const { dir, name, ext } = posix.parse(path);
	return ext === ".go" || /^(index|mod|__init__)$/.test(name) ? posix.basename(dir) : name;
}

function section(title: string, rows: string[]): string[] {
	const rest = rows.length > MOST_ROWS ? [`[${rows.length - MOST_ROWS} more. Narrow with path.]`] : [];
	return [`${title}:${rows.length > 0 ? "" : " none"}`, ...rows.slice(0, MOST_ROWS), ...rest];
}

export async function graph(catalog: Catalog, search: Search): Promise<Answer> {
	const query = parseNameQuery(search.query);
	const { name } = query;
	const parts = partsOf(name);
	if (parts.length === 0) throw new Error(`"${name}" is not a name. code_search finds any text.`);
	const declared = (await findDeclarations(catalog, filesWithin(catalog), query)).filter(({ tier }) => tier === 0);
	const modules = [...new Set(declared.slice(0, MOST_ROWS).map(({ file }) => moduleOf(file.path)))].filter(Boolean);
	const rows = catalog.contents.matching(name.includes("-") ? matchWord(parts.slice(0, 1)) : matchWord(parts));
	const files = filesWithin(catalog, search.within)
		.filter(({ content }) => content?.grammar && rows.has(content.row))
		.sort((one, other) => one.standing - other.standing || byPath(one, other));
	const mentioned = new RegExp(`(?<!\\w)${escapePattern(name)}(?!\\w)`);
	const found = { call: [] as string[], import: [] as string[] };
	let [parsed, unread] = [0, files.length];
	for (const file of files) {
		if (parsed > MOST_PARSED) break;
		unread--;
		const opened = await catalog.open(file);
		if (!opened || !file.content?.grammar || !mentioned.test(opened.text)) continue;
		const { text } = opened;
		parsed += text.length;
		const reader = await readerOf(file.content.grammar as Grammar);
		const [lines, declarations] = [text.split("\n"), opened.declarations()];
		for (const [row, { role, column }] of reader.parse(text, (tree) => usesIn(tree, text, name, modules)) ?? []) {
			const caller = role === "call" ? enclosing(declarations, row + 1) : undefined;
			found[role].push(
				`${file.path}:${row + 1}${caller ? ` in ${fullName(caller)}` : ""}: ${excerpt(lines[row] ?? "", column)}`,
			);
		}
	}
	const text = [
		`Syntactic: anything named ${name} counts, whatever its type.`,
		...section("Declarations", declared.map(formatMatch)),
		...section("Callers", found.call),
		...section("Importers", found.import),
		...(unread > 0 ? [`[${count(unread, "more file")} may use it. Narrow with path.]`] : []),
	];
	return {
		text: text.join("\n"),
		summary: `${count(found.call.length, "call")}, ${count(found.import.length, "import")}`,
	};
}
