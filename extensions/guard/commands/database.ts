// Statements that reach a database through its client.
import { type Finding, finding } from "../findings.ts";
import { isDisposable, type Place, smallText } from "../paths/place.ts";
import { reached } from "../paths/rules.ts";
import { type Call, names, options } from "./call.ts";

const SQL_CLIENTS = names(`psql pgcli mysql mariadb mycli mysqlsh sqlite3 sqlite litecli duckdb sqlcmd sqlplus isql usql
	cqlsh clickhouse clickhouse-client cockroach snowsql snow bq trino presto beeline hive spark-sql influx cypher-shell
	invoke-sqlcmd turso wrangler supabase prisma dolt`);
const FILE_DATABASES = /^(sqlite3?|litecli|duckdb)$/;
const QUOTED_OR_COMMENT = /'(?:[^']|'')*'|--\s.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const DROPS =
	/\b(drop\s+(?!not\b|default\b)\w|truncate\s+[\w"`[\ue000]|delete\s+(\w+\s+)?from\b|detach\s+delete\b|alter\s+table\s+\S+\s+delete\b)/i;
const KEY_VALUE =
	/^\s*((h|x|get|json\.)?del|unlink|[xl]trim|[slz]rem\w*|ft\.drop\w*)\s|\bflush(all|db)\b|\bredis\.p?call\(\W*(del|unlink)\b/im;
const DOCUMENTS = /\.(drop\w*|delete(Many|One)|remove|findOneAndDelete)\s*\(|Command\(\s*\{\W*(drop|delete)/;
const MODELS = /\.(delete_all|destroy_all|drop_all|truncate|delete)\b|::truncate\(/;

/** The statement that a procedural block puts together and runs. */
const EXECUTED = /\bexecute\s+(?:immediate\s+|format\s*\(\s*)?'([^']*)/gi;
/** Flags with which a cloud's client takes a statement. */
const STATEMENT_FLAG = /^--(query-string|sql|statement|ddl)(=|$)/;

function destroysRows(sql: string): boolean {
	if ([...sql.matchAll(EXECUTED)].some(([, statement]) => DROPS.test(`${statement} name`))) return true;
	return sql
		.replace(QUOTED_OR_COMMENT, " ")
		.replace(/"[^"]*"/g, "name")
		.split(";")
		.filter((statement) => !/^\s*explain\b(?![\s(]*analy[sz]e)/i.test(statement))
		.some((statement) => DROPS.test(statement) || /^\s*update\s+\S+\s+set\b(?![\s\S]*\bwhere\b)/i.test(statement));
}

function destroys(call: Call, place: Place, written: ReadonlyMap<string, string>): boolean {
	const { program, args, input, cwd } = call;
	const texts = [...args.map((arg) => arg.replace(/^--[\w-]+=|^-[ceQq](?=\w+ )/, "")), input.text ?? ""];
	if (/^(redis|valkey|keydb)-cli$/.test(program) || args.includes("redis:cli")) {
		return KEY_VALUE.test(`${options(args, "-h -p -a -n -u -s --user --pass").operands.join(" ")}\n${input.text}`);
	}
	if (/^(nc|ncat|telnet)$/.test(program)) return /\bflush(_all|all|db)\b/i.test(input.text ?? "");
	if (/^mongo(sh)?$/.test(program)) return texts.some((text) => DOCUMENTS.test(text));
	if (args.some((arg) => /^(runner|shell|tinker|console)$/.test(arg))) return texts.some((text) => MODELS.test(text));
	const takesSql = (arg: string) => /^dbshell$|:psql$/.test(arg) || STATEMENT_FLAG.test(arg);
	if (!SQL_CLIENTS.has(program) && !args.some(takesSql)) return false;
	const [database = ":memory:"] = options(args).operands;
	if (FILE_DATABASES.test(program) && (database === ":memory:" || isDisposable(reached(cwd, database), place))) {
		return false;
	}
	const files = [...args, input.file ?? "", ...(input.from.at(-1)?.args ?? [])].filter((arg) => /\.[sc]ql$/.test(arg));
	const scripts = files.map((file) => written.get(reached(cwd, file)) ?? smallText(reached(cwd, file), 1 << 18));
	// Of a script that cannot be read, the name is all there is to go by.
	if (files.some((file, index) => !scripts[index] && /drop|reset|truncate|wipe/i.test(file))) return true;
	// One query's result may be the next one's statements.
	const generates = input.from.some((one) => SQL_CLIENTS.has(one.program) && one.args.some((arg) => DROPS.test(arg)));
	return generates || [...texts, ...scripts].some((text) => text && destroysRows(text));
}

export const databaseFindings = (call: Call, place: Place, written: ReadonlyMap<string, string>): Finding[] =>
	destroys(call, place, written) ? [finding("database", "database-statement")] : [];
