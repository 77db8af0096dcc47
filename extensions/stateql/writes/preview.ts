// What can be known of a write without making it.
import { hasMask } from "../../shared/mask.ts";
import { count, messageOf } from "../../shared/text.ts";
import type { Block } from "../../shared/ui/views.ts";
import { databaseField, type Field, warningOf } from "../connect/cards.ts";
import type { Connection, Limits } from "../connect/connection.ts";
import { affectedRows, type Query } from "../sql/affected.ts";
import {
	checkWrite,
	commitsImplicitly,
	dangerOf,
	parseStatement,
	ROW_WRITES,
	type Statement,
} from "../sql/statement.ts";
import { namesIn } from "../worker/routines.ts";

export interface Write extends Query {
	connection: Connection;
	statement: Statement;
}

export interface Preview {
	rows?: number;
	/** Why the count failed. */
	uncounted?: string;
	danger?: string;
	/** Why a rollback may not undo it. */
	escapes?: string;
}

const COUNT_SECONDS = 5;

export function refuseBrokenOff({ brokenOff }: Connection): void {
	if (brokenOff)
		throw new Error(
			`${brokenOff} Nothing more is written until you call begin to start over, or rollback to go on without one.`,
		);
}

export function refuseReadOnly({ name, source }: Connection): void {
	if (source.readOnly) throw new Error(`${name} is read-only. To write, connect with read_only: false.`);
}

export function writeOf(connection: Connection, query: Query): Write {
	refuseReadOnly(connection);
	if (hasMask(JSON.stringify(query)))
		throw new Error("It holds a mask, which would be written in place of the secret. Copy the value within SQL.");
	const statement = parseStatement(query.sql, connection.dialect);
	checkWrite(statement);
	return { ...query, connection, statement };
}

async function escapesOf({ connection, statement }: Write, limits: Limits): Promise<string | undefined> {
	if (statement.dialect.engine !== "mysql") return undefined;
	if (commitsImplicitly(statement)) {
		return `MySQL commits this by itself${connection.transaction ? ", and with it the open transaction" : ""}: no rollback undoes it.`;
	}
	if (statement.verb === "call") return "A procedure may commit by itself, and then no rollback undoes it.";
	// The tables written to are named before any of these words.
	const end = statement.tokens.findIndex(
		({ kind, text }) => kind === "word" && ["set", "values", "select", "where"].includes(text),
	);
	const names = namesIn(
		end < 0 || statement.tokens[0]?.text === "with" ? statement.tokens : statement.tokens.slice(0, end),
	).all;
	const tables = await connection.use(limits, (call) => call("untransactional", names));
	return tables.length ? `${tables.join(", ")} has no transactions: MySQL commits each row by itself.` : undefined;
}

export async function previewOf(write: Write, limits: Limits): Promise<Preview> {
	const { connection, statement, params } = write;
	refuseBrokenOff(connection);
	const preview = { danger: dangerOf(statement), escapes: await escapesOf(write, limits) };
	const affected = affectedRows(statement, params);
	if (typeof affected !== "object") return { ...preview, rows: affected };
	// Stopping SQLite costs the open transaction, so there the count gets all the time that the write would.
	const seconds = connection.transaction && statement.dialect.engine === "sqlite" ? limits.seconds : COUNT_SECONDS;
	try {
		return { ...preview, rows: await connection.use({ ...limits, seconds }, (call) => call("readNumber", affected)) };
	} catch (error) {
		if (limits.signal?.aborted) throw error;
		refuseBrokenOff(connection);
		return { ...preview, uncounted: messageOf(error) };
	}
}

export function effectText({ statement }: Write, { rows, uncounted }: Preview): string | undefined {
	if (rows !== undefined) return count(rows, "row");
	if (uncounted) return `could not be counted: ${uncounted}`;
	return ROW_WRITES.includes(statement.verb) ? "not known beforehand" : undefined;
}

export function cardBody(write: Write, preview: Preview, cwd: string): Block[] {
	const { connection, statement, params } = write;
	const effect = effectText(write, preview);
	const commit = !preview.escapes && `committed ${connection.transaction ? "with the open transaction" : "at once"}`;
	const cautions = [preview.danger, preview.escapes, warningOf(connection.target, cwd)];
	// All in one block, so that a terminal of 24 lines has room left for the SQL.
	const rows: Field[] = [databaseField(connection.target)];
	const value = [effect, commit].filter(Boolean).join(" · ");
	if (value) rows.push({ label: effect ? "Affects" : "It is", value, tone: preview.danger ? "error" : undefined });
	for (const value of cautions) if (value) rows.push({ label: "Caution", value, tone: "warning" });
	const values = params.map((value, index) => `${index + 1}: ${JSON.stringify(value)}`).join("\n");
	return [
		{ kind: "fields", rows },
		{ kind: "code", text: statement.sql },
		...(values ? [{ kind: "heading", text: "Parameters" } as const, { kind: "code", text: values } as const] : []),
	];
}
