import { fileURLToPath } from "node:url";
import treeSitter, { type Parser, type Query, type Tree } from "@vscode/tree-sitter-wasm";
import type { Grammar } from "./languages.ts";
import { QUERIES } from "./queries.ts";

/** A grammar's recovery from errors can take very long on text that is not in its language. */
const LONGEST_PARSE_MS = 5000;

/** Words that a grammar stumbles on, and that declare nothing: `<in out T>`, and the macro in `class API Name {`. */
const VARIANCE = /\b(?:in out|in|out)(?<=[<,]\s{0,40}[a-z ]{2,6}) (?=[A-Z_])/g;
const STUMBLES: Partial<Record<Grammar, RegExp>> = {
	typescript: VARIANCE,
	tsx: VARIANCE,
	cpp: /\b[A-Z](?<=\b(?:class|struct) .)[A-Z\d]*_[A-Z\d_]*(?:\(.{0,80}?\))?(?=\s+(?!final\b)\w+\s*(?:final\s*)?[:{])/g,
};

export interface Reader {
	grammar: Grammar;
	query: Query;
	/** Hands `use` the tree, which lives only that long. There is no result if the text took too long to parse. */
	parse<Result>(text: string, use: (tree: Tree) => Result): Result | undefined;
}

let started: Promise<void> | undefined;
const readers = new Map<Grammar, Promise<Reader>>();

function parse<Result>(parser: Parser, text: string, use: (tree: Tree) => Result) {
	const deadline = performance.now() + LONGEST_PARSE_MS;
	parser.reset();
	const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
	try {
		return tree ? use(tree) : undefined;
	} finally {
		tree?.delete();
	}
}

async function load(grammar: Grammar): Promise<Reader> {
	started ??= treeSitter.Parser.init();
	await started;
	const file = fileURLToPath(import.meta.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`));
	const language = await treeSitter.Language.load(file);
	const parser = new treeSitter.Parser().setLanguage(language);
	const query = new treeSitter.Query(language, QUERIES[grammar]);
	const stumbles = STUMBLES[grammar];
	const smooth = (text: string) => (stumbles ? text.replace(stumbles, (words) => " ".repeat(words.length)) : text);
	return { grammar, query, parse: (text, use) => parse(parser, smooth(text), use) };
}

export function readerOf(grammar: Grammar): Promise<Reader> {
	const reader = readers.get(grammar) ?? load(grammar);
	readers.set(grammar, reader);
	return reader;
}
