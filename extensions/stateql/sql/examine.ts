// All that Pi needs to know of a write's SQL, without its tokens, so that a worker can work it out.
import { namesIn } from "../worker/routines.ts";
import { affectedRows, type Query } from "./affected.ts";
import { checkWrite, commitsImplicitly, dangerOf, parseStatement, type Statement } from "./statement.ts";
import type { Dialect } from "./tokens.ts";

export interface Examined extends Pick<Statement, "sql" | "verb"> {
	danger: string | undefined;
	commitsImplicitly: boolean;
	/** Names among which are the tables that it writes to. */
	targets: string[];
	affected: ReturnType<typeof affectedRows>;
}

function targetsOf({ tokens }: Statement): string[] {
	// The tables written to are named before any of these words.
	const end = tokens.findIndex(
		({ kind, text }) => kind === "word" && ["set", "values", "select", "where"].includes(text),
	);
	return namesIn(end < 0 || tokens[0]?.text === "with" ? tokens : tokens.slice(0, end)).all;
}

/** Throws if the write is refused. */
export function examineWrite({ sql, params }: Query, dialect: Dialect): Examined {
	const statement = parseStatement(sql, dialect);
	checkWrite(statement);
	return {
		sql: statement.sql,
		verb: statement.verb,
		danger: dangerOf(statement),
		commitsImplicitly: commitsImplicitly(statement),
		targets: targetsOf(statement),
		affected: affectedRows(statement, params),
	};
}
