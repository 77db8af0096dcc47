import { refuseInPlanMode } from "../../shared/refusals.ts";
import { count, messageOf } from "../../shared/text.ts";
import { toolResult } from "../../shared/tool-result.ts";
import type { Block } from "../../shared/ui/views.ts";
import { databaseField } from "../connect/cards.ts";
import type { Connection } from "../connect/connection.ts";
import type { Desk } from "../desk.ts";
import type { Handler } from "../input.ts";
import { UNKNOWN_ADVICE } from "./exec.ts";
import { refuseBrokenOff, refuseReadOnly } from "./preview.ts";

export const begin: Handler = async (desk, input, limits) => {
	await refuseInPlanMode(desk.host.bus, "transactions");
	const connection = desk.connection(input);
	refuseReadOnly(connection);
	await connection.use(limits, async (call) => {
		if (connection.transaction) throw new Error(`${connection.name} already has an open transaction.`);
		await call("control", "BEGIN");
		connection.transaction = [];
		connection.brokenOff = undefined;
		connection.revision++;
	});
	desk.showTransactions();
	return toolResult(`Transaction open on ${connection.name}.`);
};

function openWrites(connection: Connection): number[] {
	refuseBrokenOff(connection);
	if (!connection.transaction) throw new Error(`${connection.name} has no open transaction.`);
	return connection.transaction;
}

function cardBody(desk: Desk, connection: Connection, ids: number[]): Block[] {
	const items = desk
		.receipts()
		.get(ids)
		.map(({ sql, rows }) => ({ text: sql, note: rows === null ? undefined : count(rows, "row") }));
	return [
		{ kind: "fields", rows: [databaseField(connection.target)] },
		items.length ? { kind: "list", items } : { kind: "text", tone: "muted", text: "It has no writes." },
	];
}

export const commit: Handler = async (desk, input, limits) => {
	const refuseIfPlanning = async () => input.byUser || refuseInPlanMode(desk.host.bus, "a commit");
	await refuseIfPlanning();
	const connection = desk.connection(input);
	const ids = openWrites(connection);
	await desk.confirm(
		{ title: "Commit this transaction?", body: cardBody(desk, connection, ids) },
		"Commit",
		input,
		limits,
	);
	await refuseIfPlanning();
	await connection.use(limits, async (call) => {
		desk.receipts().settle(openWrites(connection), "unknown");
		try {
			await call("control", "COMMIT");
		} catch (error) {
			if (connection.standing === "lost") {
				connection.endTransaction("unknown");
				throw new Error(`Unknown outcome: the connection was lost during the commit. ${UNKNOWN_ADVICE}`);
			}
			desk.receipts().settle(ids, "pending");
			const stays = connection.standing === "transaction" ? ". The transaction is still open." : "";
			throw new Error(`The commit failed: ${messageOf(error)}${stays}`);
		}
		connection.endTransaction("committed");
	});
	return toolResult(`Committed ${count(ids.length, "write")}.`);
};

export const rollback: Handler = async (desk, input, limits) => {
	const connection = desk.connection(input);
	if (!connection.brokenOff) {
		const body = cardBody(desk, connection, openWrites(connection));
		await desk.confirm({ title: "Roll back this transaction?", body }, "Roll back", input, limits);
	}
	const text = await connection.use(limits, async (call) => {
		if (connection.brokenOff) return connection.brokenOff;
		const { length } = openWrites(connection);
		await call("control", "ROLLBACK");
		connection.endTransaction("rolled back");
		return `Rolled back ${count(length, "write")}.`;
	});
	connection.brokenOff = undefined;
	return toolResult(text);
};
