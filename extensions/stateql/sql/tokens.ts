// Splits SQL as each engine does, so that nothing hides in a string, a quoted name or a comment.
export type Engine = "sqlite" | "postgres" | "mysql";

export interface Dialect {
	engine: Engine;
	/** MySQL's `sql_mode`, which changes what quotes and backslashes mean. */
	mode?: string;
}

export interface Token {
	kind: "word" | "name" | "string" | "parameter" | "symbol";
	/** A word in lower case, a name without its quotes, and anything else as written. */
	text: string;
	start: number;
	end: number;
	/** How many parentheses are open around it. */
	depth: number;
}

const LETTER = String.raw`A-Za-z_\u0080-\uffff`;
const quoted = (quote: string, backslash = false) =>
	backslash
		? String.raw`${quote}[^${quote}\\]*(?:(?:\\[^]|${quote}{2})[^${quote}\\]*)*${quote}`
		: `(?:${quote}[^${quote}]*${quote})+`;

export const hasBackslashEscapes = ({ mode = "" }: Dialect): boolean => !mode.includes("NO_BACKSLASH_ESCAPES");

function patternsOf(dialect: Dialect) {
	const word = `[${LETTER}][${LETTER}\\d$]*`;
	if (dialect.engine === "sqlite") {
		return {
			comment: String.raw`--[^\n]*|/\*[^]*?(?:\*/|$)`,
			string: quoted("'"),
			name: String.raw`${quoted('"')}|${quoted("`")}|\[[^\]]*\]`,
			parameter: String.raw`\?\d*|[:@$]\w+`,
			word,
		};
	}
	if (dialect.engine === "postgres") {
		// A string that goes on after a line break keeps the escapes of its first part.
		const escaped = String.raw`[Ee]${quoted("'", true)}(?:[ \t\f]*(?:--[^\n\r]*)?[\n\r](?:\s|--[^\n\r]*[\n\r])*${quoted("'", true)})*`;
		return {
			comment: String.raw`--[^\n\r]*`,
			string: String.raw`${escaped}|${quoted("'")}|\$(?<tag>[${LETTER}][${LETTER}\d]*|)\$[^]*?\$\k<tag>\$`,
			name: quoted('"'),
			parameter: String.raw`\$\d+`,
			word,
		};
	}
	const [backslash, ansi] = [hasBackslashEscapes(dialect), dialect.mode?.includes("ANSI_QUOTES")];
	return {
		comment: String.raw`(?:--(?![!-~\u0080-\uffff])|#)[^\n]*|/\*(?!M?!)[^]*?\*/`,
		string: ansi ? quoted("'", backslash) : `${quoted("'", backslash)}|${quoted('"', backslash)}`,
		name: ansi ? `${quoted("`")}|${quoted('"')}` : quoted("`"),
		parameter: String.raw`\?`,
		word,
	};
}

/** PostgreSQL's block comments nest. */
function endOfComment(sql: string, start: number): number {
	const marks = /\/\*|\*\//g;
	marks.lastIndex = start;
	let open = 0;
	for (let mark = marks.exec(sql); mark; mark = marks.exec(sql)) {
		open += mark[0] === "/*" ? 1 : -1;
		if (open === 0) return marks.lastIndex;
	}
	throw new Error("A comment in the SQL is never closed.");
}

const KINDS = ["string", "name", "parameter", "word", "symbol"] as const;
const SYMBOL = String.raw`(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|/\*|[^]`;

export function tokenize(sql: string, dialect: Dialect): Token[] {
	if (sql.includes("\0")) throw new Error("The SQL holds a NUL character. Pass such a value in params.");
	const groups = Object.entries({ ...patternsOf(dialect), symbol: SYMBOL }).map(
		([kind, part]) => `(?<${kind}>${part})`,
	);
	// SQLite takes a byte order mark for a space.
	const scanner = new RegExp(String.raw`[\t-\r \ufeff]+|${groups.join("|")}`, "y");
	const tokens: Token[] = [];
	let depth = 0;
	for (let match = scanner.exec(sql); match; match = scanner.exec(sql)) {
		const { 0: written, index: start, groups: found } = match;
		const kind = KINDS.find((candidate) => found?.[candidate] !== undefined);
		if (!kind) continue;
		if (written === "/*" && dialect.engine === "postgres") {
			scanner.lastIndex = endOfComment(sql, start);
			continue;
		}
		if (written === "/*") throw new Error("A comment is never closed, or is of the kind that MySQL runs (/*! */).");
		if (/^['"`]$/.test(written))
			throw new Error(`The ${written} at character ${start + 1} of the SQL is never closed.`);
		if (written === ")") depth--;
		const text = kind === "word" ? written.toLowerCase() : kind === "name" ? written.slice(1, -1) : written;
		tokens.push({ kind, text, start, end: scanner.lastIndex, depth });
		if (written === "(") depth++;
	}
	return tokens;
}

/** Whether it is one of these keywords or symbols, and not a quoted name that reads the same. */
export const is = (token: Token | undefined, ...texts: string[]): boolean =>
	token !== undefined && token.kind !== "name" && texts.includes(token.text);
