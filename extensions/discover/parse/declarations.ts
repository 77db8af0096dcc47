import type { Node, Tree } from "@vscode/tree-sitter-wasm";
import type { Reader } from "./parser.ts";
import { skeleton } from "./skeleton.ts";

export interface Declaration {
	name: string;
	kind: string;
	/** The name of what it is declared in or for, or "". */
	container: string;
	signature: string;
	/** Its first and last line, from 1. */
	start: number;
	end: number;
}

export const TYPE_KINDS = ["class", "struct", "interface", "enum", "type"];
export const FUNCTION_KINDS = ["function", "method", "prototype"];
export const VALUE_KINDS = ["constant", "variable"];

const LONGEST_SIGNATURE = 160;

interface Found {
	pattern: number;
	kind: string;
	node: Node;
	name: Node;
	owner?: Node;
}

/** In C the name lies at the bottom of its declarator, under any pointers, arrays and parameters. */
function innermost(declarator: Node): Node {
	for (let node = declarator; ; ) {
		const inner = node.type.endsWith("declarator") && (node.childForFieldName("declarator") ?? node.lastNamedChild);
		if (!inner) return node;
		node = inner;
	}
}

/** The parts of `a::B<T>::c`, `*B[T]` or `B.prototype`. */
function namesIn(text: string): string[] {
	if (/^([\w$]+|\W+)$/.test(text)) return [text];
	const operator = /\boperator\b\s*(\(\)|[^(]*)/.exec(text);
	let path = text.slice(0, operator?.index).slice(0, 400);
	while (/<[^<>]*>/.test(path)) path = path.replace(/<[^<>]*>/g, "");
	const names = path.replace(/(?<=\w)\[.*|\.prototype$|^[*&(]+(mut )?|["']/gs, "").split(/::|\.(?![^[]*\])/);
	return [...names, operator?.[0] ?? ""].map((name) => name.replace(/\s+/g, " ").trim()).filter(Boolean);
}

/** The line that has the name, and those that its parameters run on to. */
function signatureAt(lines: string[], row: number): string {
	let [text, depth] = ["", 0];
	do {
		const line = (lines[row++] ?? "").slice(0, 2 * LONGEST_SIGNATURE).trim();
		for (const bracket of line.match(/[()]/g) ?? []) depth += bracket === "(" ? 1 : -1;
		text += text && !text.endsWith("(") && line[0] !== ")" ? ` ${line}` : line;
	} while (depth > 0 && !text.endsWith("{") && text.length < LONGEST_SIGNATURE && row < lines.length);
	text = text.replace(/\s\s+|\t/g, " ").replace(/ ?[{:]$/, "");
	return text.length > LONGEST_SIGNATURE ? `${text.slice(0, LONGEST_SIGNATURE).toWellFormed()}…` : text;
}

function matchesIn(reader: Reader, tree: Tree): Found[] {
	const byName = new Map<number, Found>();
	for (const { patternIndex: pattern, captures } of reader.matches(tree)) {
		const whole = captures.find(({ name }) => name !== "name" && name !== "owner");
		const [name, owner] = ["name", "owner"].map((role) => captures.find(({ name }) => name === role)?.node);
		if (!whole || !name || (byName.get(name.startIndex)?.pattern ?? Infinity) < pattern) continue;
		byName.set(name.startIndex, { pattern, kind: whole.name, node: whole.node, name, owner });
	}
	return [...byName.values()].sort((one, other) => one.node.startIndex - other.node.startIndex);
}

function describe(reader: Reader, tree: Tree, parsed: string, lines: string[]): Declaration[] {
	const textOf = (node: Node) => parsed.slice(node.startIndex, node.endIndex);
	const declarations: Declaration[] = [];
	const around: { name: string; kind: string; endIndex: number; startIndex: number }[] = [];
	for (const found of matchesIn(reader, tree)) {
		const { startIndex, endIndex, startPosition, endPosition } = found.node;
		// `const a, b` declares two names in one node, and neither contains the other.
		const isOver = (outer = around.at(-1)) => outer && (outer.endIndex < endIndex || outer.startIndex === startIndex);
		while (isOver()) around.pop();
		const outer = around.at(-1);
		const nameNode = reader.grammar === "cpp" ? innermost(found.name) : found.name;
		const names = [...(found.owner ? namesIn(textOf(found.owner)) : []), ...namesIn(textOf(nameNode))];
		const name = names.at(-1);
		const isLocal = [...VALUE_KINDS, "prototype"].includes(found.kind) && FUNCTION_KINDS.includes(outer?.kind ?? "");
		if (!name || name === "_" || isLocal) continue;
		let { kind } = found;
		if (kind === "function" && (names.length > 1 || [...TYPE_KINDS, "scope"].includes(outer?.kind ?? ""))) {
			kind = "method";
		} else if (kind === "variable" && /^[^a-z]*[A-Z][^a-z]*$/.test(name)) kind = "constant";
		around.push({ name, kind, startIndex, endIndex });
		if (kind === "scope") continue;
		declarations.push({
			name,
			kind,
			container: names.at(-2) ?? outer?.name ?? "",
			signature: signatureAt(lines, nameNode.startPosition.row),
			start: startPosition.row + 1,
			// A macro's node takes in its line feed.
			end: Math.max(startPosition.row + 1, endPosition.row + (endPosition.column > 0 ? 1 : 0)),
		});
	}
	return declarations;
}

/** Parses all of `text`. `declarationsIn` gives the same, sooner. */
export const declarationsInWhole = (reader: Reader, text: string): Declaration[] =>
	reader.parse(text, (tree) => describe(reader, tree, text, text.split("\n"))) ?? [];

/** A file's declarations, in order. */
export function declarationsIn(reader: Reader, text: string): Declaration[] {
	const bones = skeleton(reader.grammar, text);
	const read = (tree: Tree) => ({
		found: describe(reader, tree, bones, text.split("\n")),
		isClean: !tree.rootNode.hasError,
	});
	const { found = [], isClean = true } = reader.parse(bones, read) ?? {};
	// An error may be the skeleton's doing. In C it is far more often a macro, and the bodies only add more.
	if (isClean || bones === text || reader.grammar === "cpp") return found;
	const whole = declarationsInWhole(reader, text);
	return whole.length >= found.length ? whole : found;
}
