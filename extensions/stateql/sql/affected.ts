// Works out how many rows a write will affect, for the forms where a read can tell exactly.
import type { Parameter, Statement } from "./statement.ts";
import { is, type Token } from "./tokens.ts";

export interface Query {
	sql: string;
	params: Parameter[];
}

/** Builds a query from text and stretches of the statement, with just the parameters that those use. */
function compose(
	{ sql }: Statement,
	all: Token[],
	params: Parameter[],
	...parts: (string | Token[])[]
): Query | undefined {
	const placeholders = all.filter(({ kind }) => kind === "parameter");
	if (placeholders.some(({ text }) => !/^(\?|\$\d+)$/.test(text))) return undefined;
	const positions = new Map(placeholders.map((token, index) => [token, Number(token.text.slice(1)) || index + 1]));
	const used: Parameter[] = [];
	const write = (token: Token, index: number, stretch: Token[]) => {
		const space = index && stretch[index - 1]?.end !== token.start ? " " : "";
		const position = positions.get(token);
		if (!position) return space + sql.slice(token.start, token.end);
		used.push(params[position - 1] ?? null);
		return space + (token.text === "?" ? "?" : `$${used.length}`);
	};
	return {
		sql: parts.map((part) => (typeof part === "string" ? part : part.map(write).join(""))).join(" "),
		params: used,
	};
}

/** The index of the first of these words outside parentheses, or the length. */
function find(tokens: Token[], ...words: string[]): number {
	const index = tokens.findIndex((token) => token.depth === 0 && is(token, ...words));
	return index < 0 ? tokens.length : index;
}

const has = (tokens: Token[], ...words: string[]) => find(tokens, ...words) < tokens.length;

/** A number where the statement itself tells, a query where the database must, and otherwise nothing. */
export function affectedRows(statement: Statement, params: Parameter[]): number | Query | undefined {
	const tokens = statement.tokens.slice(0, find(statement.tokens, "returning"));
	const [first, second] = tokens;
	const count = (...parts: (string | Token[])[]) =>
		compose(statement, statement.tokens, params, "SELECT count(*) FROM", ...parts);
	if (is(second, "or", "ignore") || has(tokens, "conflict", "duplicate")) return undefined;

	if (is(first, "insert")) {
		const source = tokens.slice(find(tokens, "values", "select", "with"));
		if (is(source[0], "select", "with")) return count("(", source, ") AS source");
		if (source.length === 0 || has(source, "select", "limit", "as")) return undefined;
		return source.filter((token) => token.depth === 0 && is(token, ",")).length + 1;
	}
	if (is(first, "truncate") || (is(first, "drop") && is(second, "table"))) {
		const table = tokens.slice(1).filter((token) => !is(token, "table", "if", "exists"));
		return has(table, ",", "cascade", "restart") ? undefined : count(table);
	}
	if (!is(first, "update") && !(is(first, "delete") && is(second, "from"))) return undefined;
	const where = find(tokens, "where");
	const table = is(first, "update") ? tokens.slice(1, find(tokens, "set")) : tokens.slice(2, where);
	const joins = has(table, ",", "join", "using") || has(tokens.slice(2, where), "from");
	// A condition that draws lots would pick other rows when it is run again.
	const draws = tokens.slice(where).some((token) => is(token, "random", "rand"));
	return joins || draws || has(tokens, "limit") ? undefined : count(table, tokens.slice(where));
}
