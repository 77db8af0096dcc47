// What Pi can ask of a worker. One that serves a database holds one connection to it.
import { createHash } from "node:crypto";
import { load } from "../../shared/capability.ts";
import type { Target } from "../connect/target.ts";
import { countRows, select, summarise } from "../results/analyse.ts";
import { exportResult } from "../results/export.ts";
import { type Destination, type Sink, writeResult } from "../results/file.ts";
import type { Query } from "../sql/affected.ts";
import { examineWrite } from "../sql/examine.ts";
import { checkRead, parseStatement } from "../sql/statement.ts";
import { type Access, collect, type Driver } from "./driver.ts";
import { describeTables, readSchema } from "./schema.ts";

let opened: Driver | undefined;

function driver(): Driver {
	if (!opened) throw new Error("The worker has no connection.");
	return opened;
}

async function openDriver(target: Target, access: Access): Promise<Driver> {
	if (target.engine === "sqlite") return (await load(() => import("./sqlite.ts"))).openSqlite(target.path, access);
	if (target.engine === "mysql") return (await load(() => import("./mysql.ts"))).openMysql(target, access);
	return (await load(() => import("./postgres.ts"))).openPostgres(target, access);
}

function read({ sql, params }: Query, sink: Sink) {
	const statement = parseStatement(sql, driver().dialect);
	checkRead(statement);
	return driver().read(statement, params, sink);
}

export const operations = {
	async open(target: Target, access: Access) {
		opened = await openDriver(target, access);
		return opened.dialect;
	},
	read: (query: Query, to: Destination) => writeResult(to, (sink) => read(query, sink)),
	readNumber: async (query: Query) => Number((await collect((sink) => read(query, sink)))[0]?.[0]),
	async write({ sql, params }: Query, to: Destination) {
		let rows: number | undefined;
		const shape = await writeResult(to, async (sink) => {
			rows = await driver().write(parseStatement(sql, driver().dialect), params, sink);
		});
		return { rows, shape };
	},
	control: (verb: Parameters<Driver["control"]>[0]) => driver().control(verb),
	untransactional: async (names: string[]) => (await driver().untransactional?.(names)) ?? [],
	inspect: async (pattern?: string, offset?: number) => describeTables(await readSchema(driver()), pattern, offset),
	async schemaHash() {
		const tables = [...(await readSchema(driver()))].map(([name, parts]) => [name, parts.toSorted()]);
		return createHash("sha256").update(JSON.stringify(tables)).digest("hex");
	},
	ping: () => undefined,
	examineWrite,
	select,
	countRows,
	summarise,
	exportResult,
};

export type Operations = typeof operations;

/** Where the connection stands. Asking fails only when it is broken. */
export const standing = async (): Promise<"idle" | "transaction" | "lost"> =>
	opened?.inTransaction().then(
		(open) => (open ? "transaction" : "idle"),
		() => "lost",
	) ?? "idle";

export const cancel = async (): Promise<void> => opened?.cancel?.();
export const close = async (): Promise<void> => opened?.close();
