import { refuseInPlanMode } from "../../shared/refusals.ts";
import { toolResult } from "../../shared/tool-result.ts";
import type { Limits } from "../connect/connection.ts";
import type { Desk } from "../desk.ts";
import { type Handler, required } from "../input.ts";
import { confirmAndWrite } from "./exec.ts";
import { effectText, type Preview, previewOf, type Write, writeOf } from "./preview.ts";

/** A write, and how things stood when it was previewed. */
export interface Plan {
	write: Write;
	at: number;
	revision: number;
	rows?: number;
	schema: string;
}

const LIFETIME_MS = 600_000;

const schemaOf = ({ connection }: Write, limits: Limits) => connection.use(limits, (call) => call("schemaHash"));

export const plan: Handler = async (desk, input, limits) => {
	const write = await writeOf(desk, input, limits);
	const [preview, schema] = [await previewOf(write, limits), await schemaOf(write, limits)];
	const [handle, effect] = [desk.nextName("p_"), effectText(write, preview)];
	desk.plans.set(handle, { write, schema, at: Date.now(), revision: write.connection.revision, rows: preview.rows });
	const notes = [effect && `Affects: ${effect.replace(/\.$/, "")}.`, preview.danger, preview.escapes];
	return toolResult([`${handle}: nothing is written until apply.`, ...notes].filter(Boolean).join(" "));
};

async function stillTrue(desk: Desk, { write, at, revision, rows, schema }: Plan, limits: Limits): Promise<Preview> {
	const stale = (why: string) => new Error(`The plan is stale: ${why}. Make a new one.`);
	const { connection } = write;
	if (desk.connections.get(connection.name) !== connection) throw stale("its connection was closed");
	if (connection.revision !== revision) throw stale("there has been a write, or a transaction has begun or ended");
	if (Date.now() - at > LIFETIME_MS) throw stale("it is over ten minutes old");
	if ((await schemaOf(write, limits)) !== schema) throw stale("the schema has changed");
	const preview = await previewOf(write, limits);
	if (preview.rows !== rows) throw stale(`it now affects ${effectText(write, preview)}`);
	return preview;
}

export const apply: Handler = async (desk, input, limits) => {
	await refuseInPlanMode(desk.host.bus, "database writes");
	const planned = desk.plans.get(required(input, "handle"));
	if (!planned) throw new Error(`There is no plan ${input.handle} in this session. Make one with plan.`);
	return confirmAndWrite(desk, planned.write, input, limits, {
		check: () => stillTrue(desk, planned, limits),
		recheck: true,
	});
};
