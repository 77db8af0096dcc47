import { fileURLToPath } from "node:url";
import treeSitter, { type Parser, type QueryMatch, type Tree } from "@vscode/tree-sitter-wasm";
import type { Grammar } from "./languages.ts";
import { QUERIES } from "./queries.ts";
import { smooth } from "./smooth.ts";

/** A grammar's recovery from errors can take very long on text that is not in its language. */
const LONGEST_STEP_MS = 5000;

function timeLimit() {
	const deadline = performance.now() + LONGEST_STEP_MS;
	return { progressCallback: () => performance.now() > deadline };
}

export interface Reader {
	grammar: Grammar;
	/** What the grammar's patterns for declarations find, or as many as they find in time. */
	matches(tree: Tree): QueryMatch[];
	/** Hands `use` the tree, which lives only that long. There is no result if the text took too long to parse. */
	parse<Result>(text: string, use: (tree: Tree) => Result): Result | undefined;
}

let started: Promise<void> | undefined;
const readers = new Map<Grammar, Promise<Reader>>();

function parse<Result>(parser: Parser, text: string, use: (tree: Tree) => Result) {
	parser.reset();
	const tree = parser.parse(text, null, timeLimit());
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
	return {
		grammar,
		matches: (tree) => query.matches(tree.rootNode, timeLimit()),
		parse: (text, use) => parse(parser, smooth(grammar, text), use),
	};
}

export function readerOf(grammar: Grammar): Promise<Reader> {
	const reader = readers.get(grammar) ?? load(grammar);
	readers.set(grammar, reader);
	return reader;
}
