// What can be known of a write without making it.
import { hasMask } from "../../shared/mask.ts";
import { count, messageOf } from "../../shared/text.ts";
import type { Block } from "../../shared/ui/views.ts";
import { databaseField, type Field, warningOf } from "../connect/cards.ts";
import type { Connection, Limits } from "../connect/connection.ts";
import type { Desk } from "../desk.ts";
import { type Input, queryOf } from "../input.ts";
import type { Query } from "../sql/affected.ts";
import { type Examined, examineWrite } from "../sql/examine.ts";
import { ROW_WRITES } from "../sql/statement.ts";

export interface Write extends Query {
	connection: Connection;
	statement: Examined;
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
/** Longer SQL would hold up typing, so a worker examines it. */
const SHORT_SQL = 20_000;

export function refuseBrokenOff({ brokenOff }: Connection): void {
	if (brokenOff)
		throw new Error(
			`${brokenOff} Nothing more is written until you call begin to start over, or rollback to go on without one.`,
		);
}

export function refuseReadOnly({ name, source }: Connection): void {
	if (source.readOnly) throw new Error(`${name} is read-only. To write, connect with read_only: false.`);
}

export async function writeOf(desk: Desk, input: Input, { signal }: Limits): Promise<Write> {
	const [connection, query] = [desk.connection(input), queryOf(input)];
	refuseReadOnly(connection);
	if (hasMask(JSON.stringify(query)))
		throw new Error("It holds a mask, which would be written in place of the secret. Copy the value within SQL.");
	const statement =
		query.sql.length <= SHORT_SQL
			? examineWrite(query, connection.dialect)
			: await desk.analyse({ signal }, (call) => call("examineWrite", query, connection.dialect));
	return { ...query, connection, statement };
}

async function escapesOf({ connection, statement }: Write, limits: Limits): Promise<string | undefined> {
	if (connection.target.engine !== "mysql") return undefined;
	if (statement.commitsImplicitly) {
		return `MySQL commits this by itself${connection.transaction ? ", and with it the open transaction" : ""}: no rollback undoes it.`;
	}
	if (statement.verb === "call") return "A procedure may commit by itself, and then no rollback undoes it.";
	const tables = await connection.use(limits, (call) => call("untransactional", statement.targets));
	return tables.length ? `${tables.join(", ")} has no transactions: MySQL commits each row by itself.` : undefined;
}

export async function previewOf(write: Write, limits: Limits): Promise<Preview> {
	const { connection, statement } = write;
	const { danger, affected } = statement;
	refuseBrokenOff(connection);
	const preview = { danger, escapes: await escapesOf(write, limits) };
	if (typeof affected !== "object") return { ...preview, rows: affected };
	// Stopping SQLite costs the open transaction, so there the count gets all the time that the write would.
	const seconds = connection.transaction && connection.target.engine === "sqlite" ? limits.seconds : COUNT_SECONDS;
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
