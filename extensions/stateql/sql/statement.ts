// What a statement is. The engine keeps a query read-only: the checks here close what its read-only mode leaves open.
import { type Dialect, is, type Token, tokenize } from "./tokens.ts";

export interface Statement {
	sql: string;
	dialect: Dialect;
	tokens: Token[];
	/** Its main keyword, seen through `WITH`. */
	verb: string;
}

export type Parameter = string | number | boolean | null | object;

const LONGEST_SQL = 1_000_000;
export const ROW_WRITES = ["insert", "update", "delete", "replace", "merge"];
const READS = ["select", "values", "table", "show", "explain", "describe", "desc", "pragma", "checksum", "help"];
const ROUTINES = ["trigger", "function", "procedure", "event"];

export function parseStatement(sql: string, dialect: Dialect): Statement {
	if (sql.length > LONGEST_SQL) throw new Error("The SQL is longer than 1,000,000 characters. Split it.");
	const all = tokenize(sql, dialect);
	const isContent = (token: Token) => !is(token, ";");
	const tokens = all.slice(all.findIndex(isContent), all.findLastIndex(isContent) + 1);
	const first = tokens.find((token) => !is(token, "("));
	if (!first) throw new Error("The SQL is empty.");
	const end = tokens.findIndex((token) => is(token, ";") && token.depth === 0);
	// A routine's body has semicolons of its own. There the engine refuses a second statement.
	const hasBody = is(first, "create") && tokens.slice(0, end).some((token) => is(token, ...ROUTINES));
	if (end >= 0 && !hasBody) throw new Error("Send one statement at a time.");
	const main = is(first, "with")
		? tokens.find(
				(token, index) =>
					token.depth === first.depth && is(tokens[index - 1], ")") && is(token, ...READS, ...ROW_WRITES),
			)
		: first;
	return {
		sql: sql.slice(tokens[0]?.start, tokens.at(-1)?.end),
		dialect,
		tokens: rebased(tokens),
		verb: main?.text ?? "select",
	};
}

function rebased(tokens: Token[]): Token[] {
	const offset = tokens[0]?.start ?? 0;
	return tokens.map((token) => ({ ...token, start: token.start - offset, end: token.end - offset }));
}

const PRAGMAS_THAT_LOOK_UP =
	/^(table_(x?info|list)|index_(x?info|list)|foreign_key_(list|check)|(integrity|quick)_check)$/;
const PRAGMAS_THAT_ACT = /^(optimize|wal_checkpoint|incremental_vacuum|shrink_memory)$/;

/** SQLite carries out many pragmas while it compiles them, even under `EXPLAIN`. */
function isAssigningPragma({ tokens }: Statement): boolean {
	const at = tokens.findIndex((token) => !is(token, "explain", "query", "plan"));
	if (!is(tokens[at], "pragma")) return false;
	const [name, ...argument] = tokens.slice(at + (is(tokens[at + 2], ".") ? 3 : 1));
	const text = name?.text.toLowerCase().replaceAll("'", "") ?? "";
	return argument.length ? !PRAGMAS_THAT_LOOK_UP.test(text) : PRAGMAS_THAT_ACT.test(text);
}

/** The INTO of an INSERT that is only explained does not count. MySQL's needs no space before it, as in `\NINTO`. */
function storesRows({ tokens }: Statement): boolean {
	return tokens.some(
		(token, index) =>
			(is(token, "into") && !is(tokens[index - 1], "insert", "replace", "merge", "ignore")) ||
			(is(token, "outfile", "dumpfile") && tokens[index + 1]?.kind === "string"),
	);
}

export const notARead = (what: string): Error => new Error(`query only reads, and ${what}. Use exec to write.`);

export function checkRead(statement: Statement): void {
	const { verb, tokens, dialect } = statement;
	const measures =
		dialect.engine === "mysql" && verb === "analyze" && !tokens.slice(1, 3).some((it) => is(it, "table", "tables"));
	if (!READS.includes(verb) && !measures) throw notARead(`${verb.toUpperCase()} is not a read`);
	if (dialect.engine === "sqlite" && isAssigningPragma(statement)) throw notARead("this pragma changes something");
	if (dialect.engine !== "sqlite" && storesRows(statement))
		throw notARead("INTO stores rows in a file, table or variable");
	const spellsName = tokens.some(
		(token, index) => token.kind === "name" && /u&$/i.test(statement.sql.slice(tokens[index - 2]?.start, token.start)),
	);
	if (dialect.engine === "postgres" && spellsName) throw new Error('Write the U&"…" name with its own characters.');
}

const TRANSACTION_CONTROL = ["begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release", "xa"];
const SESSION_STATE = ["use", "reset", "discard", "lock", "unlock", "prepare", "execute", "listen", "set"];

/** Refuses what would make the next card, or the record of the transaction, untrue. */
export function checkWrite({ verb, tokens, dialect: { engine } }: Statement): void {
	if (TRANSACTION_CONTROL.includes(verb)) throw new Error("Use the begin, commit and rollback commands.");
	const lasting =
		engine === "postgres" ? ["local", "constraints", "table"] : ["global", "persist", "password", "default"];
	if (SESSION_STATE.includes(verb) && !is(tokens[1], ...lasting)) {
		throw new Error(
			`${verb.toUpperCase()} changes the session, which StateQL may reopen at any time, so it is refused.`,
		);
	}
	if (engine === "sqlite" && (verb === "attach" || (verb === "vacuum" && tokens.some((token) => is(token, "into"))))) {
		throw new Error("ATTACH and VACUUM INTO reach a file that the user has not confirmed. Connect to that file.");
	}
	if (engine === "postgres" && verb === "copy" && tokens.some((token) => is(token, "stdin", "stdout"))) {
		throw new Error("COPY has no standard input or output here. Use INSERT, or query and /stateql export.");
	}
}

/** Whether an UPDATE or DELETE, also one inside a CTE, has no WHERE of its own. */
function lacksWhere({ tokens, verb }: Statement): boolean {
	if (["create", "alter", "grant", "revoke"].includes(verb)) return false;
	return tokens.some((token, index) => {
		if (!is(token, "update", "delete") || is(tokens[index - 1], "for", "do", "key", "then", "on", ".")) return false;
		for (let next = index + 1; (tokens[next]?.depth ?? -Infinity) >= token.depth; next++) {
			if (is(tokens[next], "where") && tokens[next]?.depth === token.depth) return false;
		}
		return true;
	});
}

/** Why it is dangerous, if it is. */
export function dangerOf(statement: Statement): string | undefined {
	const { verb, tokens } = statement;
	const has = (word: string) => verb === word || (verb === "alter" && tokens.some((token) => is(token, word)));
	const replacesTable = verb === "create" && is(tokens[2], "replace") && is(tokens[3], "table", "database", "schema");
	if (has("drop") || replacesTable) return "It drops something, with all that it holds.";
	if (has("truncate")) return "TRUNCATE deletes every row.";
	return lacksWhere(statement) ? "It has no WHERE, so it affects every row." : undefined;
}

/** MySQL commits before and after anything but a change to rows or to a temporary table. */
export const commitsImplicitly = ({ dialect, verb, tokens }: Statement): boolean =>
	dialect.engine === "mysql" &&
	![...ROW_WRITES, ...READS, "load", "call", "do", "kill"].includes(verb) &&
	!(verb === "set" && !is(tokens[1], "password")) &&
	!is(tokens[1], "temporary");
