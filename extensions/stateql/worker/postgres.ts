import { once } from "node:events";
import { connect } from "node:net";
import pg from "pg";
import Cursor from "pg-cursor";
import type { Server } from "../connect/target.ts";
import type { Cell, Column } from "../results/cells.ts";
import { type Sink, sizeOf } from "../results/file.ts";
import type { Parameter } from "../sql/statement.ts";
import { type Access, CONNECT_TIMEOUT_MS, type Driver, NEEDS_PASSWORD, tlsOptions } from "./driver.ts";
import { CATALOG, ROUTINES } from "./postgres-catalog.ts";
import { type Routine, refuseSideEffects } from "./routines.ts";

const {
	BOOL,
	BYTEA,
	INT2,
	INT4,
	INT8,
	OID,
	FLOAT4,
	FLOAT8,
	NUMERIC,
	TIMESTAMPTZ,
	JSON: JSON_TEXT,
	JSONB,
} = pg.types.builtins;
const KINDS = new Map<number, Column["kind"]>([
	...[INT2, INT4, INT8, OID, FLOAT4, FLOAT8, NUMERIC].map((type) => [type, "number"] as const),
	[TIMESTAMPTZ, "instant"],
	[JSON_TEXT, "json"],
	[JSONB, "json"],
	[BOOL, "json"],
]);
const PARSERS = new Map<number, (text: string) => Cell>([
	[BOOL, (text) => String(text === "t")],
	[BYTEA, pg.types.getTypeParser(BYTEA)],
]);
const types = { getTypeParser: (type: number) => PARSERS.get(type) ?? String } as pg.CustomTypesConfig;

const BATCH_BYTES = 1 << 20;
const CANCEL_REQUEST = 80877102;
// The first query fixes the transaction as read-only: after it, PostgreSQL refuses to switch.
const READ_ONLY = `SET LOCAL transaction_read_only = on; SET LOCAL standard_conforming_strings = on;
	SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3; SELECT 1`;
const UNDO = "ROLLBACK TO pylon_stateql; RELEASE pylon_stateql";

export async function openPostgres(server: Server, { password }: Access): Promise<Driver> {
	const { host, port, user, database, options } = server;
	const ssl = tlsOptions(server);
	const client = new pg.Client({
		...{ host, port, user, database, options },
		// As a function, so that the driver looks in no other place for one.
		password: async () =>
			password || Promise.reject(Object.assign(new Error("A password is needed."), { code: NEEDS_PASSWORD })),
		ssl: ssl ? { ...ssl, host } : false,
		application_name: "pylon-stateql",
		connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
		keepAlive: true,
	});
	let status = "I";
	// Whatever is running when the connection breaks fails with the same error, and so does all that follows.
	client.on("error", () => client.connection.stream.destroy());
	client.connection.on("readyForQuery", (message) => {
		status = message.status;
	});
	await client.connect().catch((error) => {
		client.connection.stream.destroy();
		throw Object.assign(error, error.code === "28P01" && { code: NEEDS_PASSWORD });
	});

	/** A cursor goes by the extended protocol, which takes a single statement. */
	async function stream(sql: string, params: Parameter[], sink: Sink, toTheEnd: boolean) {
		if (params.length && !/\$\d/.test(sql)) throw new Error("PostgreSQL takes its params as $1, $2 and so on.");
		const cursor = client.query(new Cursor<Cell[]>(sql, params, { rowMode: "array", types }));
		const read = (amount: number) =>
			new Promise<[Cell[][], pg.QueryResult]>((resolve, reject) =>
				cursor.read(amount, (error, rows, result) => (error ? reject(error) : resolve([rows, result]))),
			);
		let [amount, total] = [16, 0];
		let [rows, result] = await read(amount);
		sink.start(result.fields.map(({ name, dataTypeID }) => ({ name, kind: KINDS.get(dataTypeID) ?? "text" })));
		for (;;) {
			total += rows.length;
			const wantsMore = rows.every(sink.add) || toTheEnd;
			if (rows.length < amount || !wantsMore) break;
			const rowBytes = Math.max(...rows.slice(-16).map(sizeOf), 1);
			amount = Math.min(Math.ceil(BATCH_BYTES / rowBytes), amount * 8, 5000);
			[rows] = await read(amount);
		}
		await cursor.close();
		return result.fields.length ? total : (result.rowCount ?? undefined);
	}

	/** An error arrives before the server has said where it stands, and an empty query waits for that. */
	async function inTransaction() {
		await client.query("");
		return status !== "I";
	}

	return {
		dialect: { engine: "postgres" },
		catalog: CATALOG,
		inTransaction,
		async read({ sql, tokens }, params, sink) {
			const nested = status !== "I";
			try {
				await client.query(`${nested ? "SAVEPOINT pylon_stateql" : "BEGIN READ ONLY"}; ${READ_ONLY}`);
				await refuseSideEffects(
					tokens,
					async ({ all, called }) => (await client.query<Routine>(ROUTINES, [called, all])).rows,
				);
				await stream(sql, params, sink, false);
			} finally {
				await client.query(nested ? UNDO : "ROLLBACK");
			}
		},
		// Without the savepoint, one failed statement would spoil the whole transaction.
		async write({ sql }, params, sink) {
			if (status === "I") return stream(sql, params, sink, true);
			await client.query("SAVEPOINT pylon_stateql");
			try {
				const rows = await stream(sql, params, sink, true);
				await client.query("RELEASE pylon_stateql");
				return rows;
			} catch (error) {
				await client.query(UNDO);
				throw error;
			}
		},
		async control(verb) {
			const { command } = await client.query(verb);
			if (command !== verb) throw new Error("The transaction had failed, and the server rolled it back.");
		},
		// The protocol's own request needs no login, and a connection pooler passes it on.
		async cancel() {
			const { processID, secretKey } = client as unknown as { processID: number; secretKey: number };
			const request = Buffer.alloc(16);
			for (const [index, value] of [16, CANCEL_REQUEST, processID, secretKey].entries())
				request.writeInt32BE(value, index * 4);
			const socket = host.startsWith("/") ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
			socket.resume().write(request);
			await once(socket, "close");
		},
		close: () => client.end(),
	};
}
