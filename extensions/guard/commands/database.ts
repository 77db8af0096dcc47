// Statements that reach a database through its client.
import { resolve } from "node:path";
import { type Finding, finding } from "../findings.ts";
import { isDisposable, type Place, smallText } from "../paths/place.ts";
import { type Call, names, options } from "./call.ts";

const SQL_CLIENTS = names(`psql pgcli mysql mariadb mycli mysqlsh sqlite3 sqlite litecli duckdb sqlcmd sqlplus isql usql
	cqlsh clickhouse clickhouse-client cockroach snowsql snow bq trino presto beeline hive spark-sql influx cypher-shell
	invoke-sqlcmd turso wrangler supabase prisma dolt`);
const FILE_DATABASES = /^(sqlite3?|litecli|duckdb)$/;
const QUOTED_OR_COMMENT = /'(?:[^']|'')*'|--\s.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const DROPS =
	/\b(drop\s+(?!not\b|default\b)\w|truncate\s+[\w"`[\ue000]|delete\s+(\w+\s+)?from\b|detach\s+delete\b|alter\s+table\s+\S+\s+delete\b)/i;
const KEY_VALUE = /(^|\s)(flushall|flushdb|del|unlink|xtrim)(\s|$)/i;
const DOCUMENTS = /\.(drop\w*|delete(Many|One)|remove|findOneAndDelete)\s*\(/;
const MODELS = /\.(delete_all|destroy_all|drop_all|truncate|delete)\b|::truncate\(/;

function destroysRows(sql: string): boolean {
	return sql
		.replace(QUOTED_OR_COMMENT, " ")
		.split(";")
		.filter((statement) => !/^\s*explain\b(?![\s(]*analy[sz]e)/i.test(statement))
		.some((statement) => DROPS.test(statement) || /^\s*update\s+\S+\s+set\b(?![\s\S]*\bwhere\b)/i.test(statement));
}

function destroys(call: Call, place: Place): boolean {
	const { program, args, input, cwd } = call;
	const texts = [...args.map((arg) => arg.replace(/^--[\w-]+=|^-[ceQq](?=\w+ )/, "")), input.text ?? ""];
	if (/^(redis|valkey|keydb)-cli$/.test(program)) return texts.some((text) => KEY_VALUE.test(text));
	if (/^mongo(sh)?$/.test(program)) return texts.some((text) => DOCUMENTS.test(text));
	if (args.some((arg) => /^(runner|shell|tinker|console)$/.test(arg))) return texts.some((text) => MODELS.test(text));
	if (!SQL_CLIENTS.has(program) && !args.includes("dbshell") && !args.some((arg) => /:psql$/.test(arg))) return false;
	const [database = ":memory:"] = options(args).operands;
	if (FILE_DATABASES.test(program) && (database === ":memory:" || isDisposable(resolve(cwd, database), place))) {
		return false;
	}
	const files = [...args, input.file ?? "", ...(input.from.at(-1)?.args ?? [])].filter((arg) => /\.[sc]ql$/.test(arg));
	const scripts = files.map(
		(file) => smallText(resolve(cwd, file), 1 << 18) ?? (/drop|reset|truncate|wipe/i.test(file) ? "DROP it" : ""),
	);
	return [...texts, ...scripts].some(destroysRows);
}

export const databaseFindings = (call: Call, place: Place): Finding[] =>
	destroys(call, place) ? [finding("database", "database-statement")] : [];
