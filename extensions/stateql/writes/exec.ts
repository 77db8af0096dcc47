import { refuseInPlanMode } from "../../shared/refusals.ts";
import { messageOf } from "../../shared/text.ts";
import { type ToolResult, toolResult } from "../../shared/tool-result.ts";
import { warningOf } from "../connect/cards.ts";
import type { Limits } from "../connect/connection.ts";
import { addressOf } from "../connect/target.ts";
import type { Desk } from "../desk.ts";
import type { Handler, Input } from "../input.ts";
import type { Destination } from "../results/file.ts";
import { preview as previewText } from "../results/present.ts";
import { ROW_WRITES } from "../sql/statement.ts";
import type { Call } from "../worker/client.ts";
import { cardBody, type Preview, previewOf, refuseBrokenOff, type Write, writeOf } from "./preview.ts";
import { type Claim, type Outcome, receiptText } from "./receipts.ts";

export const UNKNOWN_ADVICE = "It may or may not have been written: check with query before you try again.";

/** MySQL can end the open transaction from within a statement. */
function followTransaction({ connection, statement }: Write, { escapes }: Preview, failed: boolean) {
	if (!connection.transaction || connection.standing === "transaction" || !escapes) return;
	const isCertain = statement.commitsImplicitly && connection.standing === "idle";
	if (isCertain && !failed) connection.endTransaction("committed");
	else connection.breakOff(isCertain ? "committed" : "unknown", "MySQL commits by itself around that statement");
}

/** Sends the write, and settles its receipt whatever happens. */
async function send(desk: Desk, write: Write, preview: Preview, id: number, call: Call, to: Destination) {
	const { connection, statement, sql, params } = write;
	// With a transaction around it, a write that is cut off before its commit is known not to have happened.
	const isWrapped = !connection.transaction && ROW_WRITES.includes(statement.verb);
	let mayHaveCommitted = false;
	try {
		if (isWrapped) await call("control", "BEGIN");
		mayHaveCommitted = preview.escapes !== undefined || !(isWrapped || connection.transaction);
		const { rows, shape } = await call("write", { sql, params }, to);
		if (!connection.transaction && connection.standing !== "idle") {
			mayHaveCommitted ||= connection.standing === "transaction";
			await call("control", "COMMIT");
		}
		followTransaction(write, preview, false);
		const isPending = connection.transaction && (!preview.escapes || statement.verb === "call");
		const outcome: Outcome = isPending ? "pending" : "committed";
		if (isPending) connection.transaction?.push(id);
		desk.receipts().settle([id], outcome, rows);
		return { shape, text: receiptText({ id, outcome, rows: rows ?? null }) };
	} catch (error) {
		followTransaction(write, preview, true);
		const mayBePartial = preview.escapes !== undefined && !statement.commitsImplicitly;
		const isUnknown = mayHaveCommitted && (connection.standing === "lost" || mayBePartial);
		desk.receipts().settle([id], isUnknown ? "unknown" : "failed");
		const cause = messageOf(error).replace(/\.?$/, ".");
		throw new Error(isUnknown ? `w_${id}: unknown outcome. ${cause} ${UNKNOWN_ADVICE}` : `w_${id}: failed. ${cause}`);
	} finally {
		connection.revision++;
	}
}

function claimOf({ connection, statement, params }: Write, key: string | undefined): Claim | undefined {
	return key ? { key, address: addressOf(connection.target), write: [statement.sql, params] } : undefined;
}

/** Asks, then writes. `check` gives the preview, and with `recheck` must pass again once the user has answered. */
export async function confirmAndWrite(
	desk: Desk,
	write: Write,
	input: Input,
	limits: Limits,
	{ check, recheck = false }: { check(): Promise<Preview>; recheck?: boolean },
): Promise<ToolResult> {
	const { connection, statement } = write;
	const { bus, ctx } = desk.host;
	const claim = claimOf(write, input.idempotency_key);
	const earlier = claim && desk.receipts().earlier(claim);
	if (earlier)
		return toolResult(`${receiptText(earlier)}. That was an earlier call with this key: nothing was written now.`);

	const preview = await check();
	const dangerous = preview.danger !== undefined;
	const risky = connection.target.engine === "sqlite" && warningOf(connection.target, ctx.cwd) !== undefined;
	await desk.confirm(
		{ title: "Run this write?", body: cardBody(write, preview, ctx.cwd), dangerous, risky },
		"Run it",
		input,
		limits,
	);
	await refuseInPlanMode(bus, "database writes");
	if (recheck) await check();

	const [sql, wasInTransaction] = [await desk.storable(statement.sql), connection.transaction !== undefined];
	let text = "";
	try {
		const result = await desk.keep({ database: connection.label, sql }, (to) =>
			connection.use(limits, async (call) => {
				refuseBrokenOff(connection);
				const sent = await send(desk, write, preview, desk.receipts().open(connection.label, sql, claim), call, to);
				text = sent.text;
				return sent.shape;
			}),
		);
		const ended =
			wasInTransaction && !connection.transaction && !connection.brokenOff
				? "MySQL committed the open transaction with it."
				: "";
		const returned = result && (await previewText(result, await desk.mask()));
		return toolResult([text, ended, returned].filter(Boolean).join("\n"), text);
	} catch (error) {
		// The write stands even if the rows that it returned cannot be stored.
		if (text) return toolResult(`${text}\nIts rows cannot be shown: ${messageOf(error)}`, text);
		throw error;
	}
}

export const exec: Handler = async (desk, input, limits) => {
	await refuseInPlanMode(desk.host.bus, "database writes");
	const write = await writeOf(desk, input, limits);
	return confirmAndWrite(desk, write, input, limits, { check: () => previewOf(write, limits) });
};
