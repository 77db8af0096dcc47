import { once } from "node:events";
import { connect } from "node:net";
import mysql, { type FieldPacket, type ResultSetHeader } from "mysql2";
import type { Server } from "../connect/target.ts";
import type { Column } from "../results/cells.ts";
import type { Sink } from "../results/file.ts";
import { notARead, type Parameter, parseStatement, ROW_WRITES, type Statement } from "../sql/statement.ts";
import { type Dialect, hasBackslashEscapes } from "../sql/tokens.ts";
import { type Access, CONNECT_TIMEOUT_MS, collect, type Driver, NEEDS_PASSWORD, tlsOptions } from "./driver.ts";
import { ACTING_BODY, ACTING_FUNCTION, CATALOG, ROUTINES, UNTRANSACTIONAL, VIEWS, WRITING } from "./mysql-catalog.ts";
import { type Names, refuseSideEffects } from "./routines.ts";

const { Types } = mysql;
const NUMBERS = [
	Types.TINY,
	Types.SHORT,
	Types.INT24,
	Types.LONG,
	Types.LONGLONG,
	Types.FLOAT,
	Types.DOUBLE,
	Types.NEWDECIMAL,
	Types.YEAR,
];
const NOT_BYTES = [...NUMBERS, Types.DATE, Types.TIME, Types.DATETIME, Types.TIMESTAMP, Types.JSON];
const BINARY_CHARSET = 63;
const IN_TRANSACTION = 1;

const holdsBytes = ({ characterSet, columnType = 0 }: FieldPacket) =>
	characterSet === BINARY_CHARSET && !NOT_BYTES.includes(columnType);

function columnOf({ name, columnType = 0, extendedFormat }: FieldPacket, zone: string): Column {
	if (columnType === Types.TIMESTAMP) return { name, kind: "text", zone };
	const isJson = columnType === Types.JSON || extendedFormat === "json";
	return { name, kind: NUMBERS.includes(columnType) ? "number" : isJson ? "json" : "text" };
}

/** Parameters go in as literals, since only the text protocol gives every value as the server writes it. */
function withLiterals({ sql, tokens, dialect }: Statement, params: Parameter[]): string {
	const literal = (value: Parameter | undefined): string => {
		if (value === null || typeof value === "number" || typeof value === "boolean") return String(value);
		const text = typeof value === "string" ? value : JSON.stringify(value);
		return `'${text.replace(hasBackslashEscapes(dialect) ? /['\\]/g : /'/g, "$&$&")}'`;
	};
	const places = tokens.filter(({ kind }) => kind === "parameter");
	if (places.length !== params.length)
		throw new Error(`The SQL has ${places.length} "?", and params has ${params.length}.`);
	const parts = places.map(
		({ start }, index) => `${sql.slice(places[index - 1]?.end, start)} ${literal(params[index])} `,
	);
	return parts.join("") + sql.slice(places.at(-1)?.end);
}

async function logIn(server: Server, password: string | undefined) {
	const { host, port, user, database } = server;
	const ssl = tlsOptions(server);
	const connection = mysql.createConnection({
		...{ host, user, password, database },
		// Node checks the certificate against `_host`, which it sets for a name but not for an IP address.
		stream: () =>
			host.startsWith("/")
				? connect(host)
				: Object.assign(connect({ host, port, noDelay: true, keepAlive: true }), { _host: host }),
		ssl: ssl && { ...ssl, verifyIdentity: ssl.rejectUnauthorized },
		flags: ["-LOCAL_FILES"],
		connectTimeout: CONNECT_TIMEOUT_MS,
	});
	// Whatever is running when the connection breaks fails with the same error, and so does all that follows.
	connection.on("error", () => connection.destroy());
	await once(connection, "connect").catch((error) => {
		throw Object.assign(error, error.code === "ER_ACCESS_DENIED_ERROR" && { code: NEEDS_PASSWORD });
	});
	return connection;
}

export async function openMysql(server: Server, { password, readOnly }: Access): Promise<Driver> {
	const connection = await logIn(server, password);
	const run = async (sql: string) => (await connection.promise().query<ResultSetHeader>(sql))[0];
	const inTransaction = async () => ((await run("DO 0")).serverStatus & IN_TRANSACTION) > 0;
	let zone = "";

	async function cancel() {
		const second = (await logIn(server, password)).promise();
		await second.query(`KILL QUERY ${connection.threadId}`).finally(() => second.end());
	}

	/** Of a procedure's several results, the first is kept. */
	async function stream(sql: string, sink: Sink, toTheEnd = true) {
		const query = connection.query({ sql, rowsAsArray: true, typeCast: false });
		const ended = Promise.withResolvers<void>();
		let [isBytes, results]: [boolean[], number] = [[], 0];
		let affected: number | undefined;
		let stopping: Promise<unknown> | undefined;
		query.on("fields", (fields: FieldPacket[] | undefined) => {
			if (!fields || results++) return;
			isBytes = fields.map(holdsBytes);
			sink.start(fields.map((field) => columnOf(field, zone)));
		});
		query.on("result", (row: (Buffer | null)[] | ResultSetHeader) => {
			affected = Array.isArray(row) ? (affected ?? 0) + 1 : row.affectedRows;
			if (!Array.isArray(row) || stopping || results > 1) return;
			const cells = row.map((cell, index) => (cell === null || isBytes[index] ? cell : cell.toString()));
			// If the server cannot be told to stop, the remaining rows are read and dropped.
			if (!sink.add(cells) && !toTheEnd) stopping = Promise.allSettled([cancel()]);
		});
		query.on("error", (error) => (stopping ? ended.resolve() : ended.reject(error))).on("end", ended.resolve);
		connection.once("error", ended.reject);
		await ended.promise.finally(() => connection.off("error", ended.reject));
		await stopping;
		return affected;
	}

	const [[mode, sessionZone] = []] = await collect((sink) =>
		stream("SELECT @@sql_mode, if(@@time_zone = 'SYSTEM', @@system_time_zone, @@time_zone)", sink),
	);
	zone = String(sessionZone);
	const dialect: Dialect = { engine: "mysql", mode: String(mode) };
	await run(`SET autocommit = 1, NAMES utf8mb4`);
	if (readOnly) await run("SET SESSION TRANSACTION READ ONLY");

	async function lookUp(sql: string, names: string[]) {
		if (names.length === 0) return [];
		const listed = parseStatement(sql.replace("?", names.map(() => "?").join()), dialect);
		const rows = await collect((sink) => stream(withLiterals(listed, names), sink));
		return rows.map(([name, body]) => ({ name: String(name), body: String(body ?? "") }));
	}

	async function routines({ all, called }: Names, nested: boolean) {
		const stored = [...(await lookUp(ROUTINES, called)), ...(await lookUp(VIEWS, all))];
		const acts = (body: string) => ACTING_BODY.test(body) || (nested && WRITING.test(body));
		return [
			...called.filter((name) => ACTING_FUNCTION.test(name)).map((name) => ({ name, body: null })),
			...stored.map(({ name, body }) => ({ name, body: acts(body) ? null : body })),
		];
	}

	return {
		dialect,
		catalog: CATALOG,
		inTransaction,
		cancel,
		// An open transaction cannot be made read-only, so there a read runs under a savepoint, and is checked more strictly.
		async read(statement, params, sink) {
			const nested = await inTransaction();
			const bare = statement.tokens.map(({ kind, text }) => (kind === "word" || kind === "symbol" ? text : "x"));
			if (nested && WRITING.test(bare.join(" "))) throw notARead("this statement writes");
			await run(nested ? "SAVEPOINT pylon_stateql" : "START TRANSACTION READ ONLY");
			try {
				await refuseSideEffects(statement.tokens, (names) => routines(names, nested));
				await stream(withLiterals(statement, params), sink, false);
			} finally {
				if (await inTransaction()) await run(nested ? "ROLLBACK TO pylon_stateql" : "ROLLBACK");
			}
		},
		async write(statement, params, sink) {
			const rows = await stream(withLiterals(statement, params), sink);
			return [...ROW_WRITES, "load"].includes(statement.verb) ? (rows ?? 0) : undefined;
		},
		untransactional: async (names) => (await lookUp(UNTRANSACTIONAL, names)).map(({ name }) => name),
		control: async (verb) => void (await run(verb)),
		close: () => connection.promise().end(),
	};
}
