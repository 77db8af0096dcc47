// A query through real Pi against the bare driver fetching the same rows, and what ten times the rows cost in memory.
import { setTimeout as sleep } from "node:timers/promises";
import { only } from "../harness/home.ts";
import { startPi } from "../harness/rpc.ts";
import { processes } from "../stateql/processes.ts";
import { startMariadb, startPostgres, startSqlite } from "../stateql/servers.ts";
import { median, ratio, time } from "./measure.ts";

const [USUAL, TENFOLD] = [100_000, 1_000_000];
const TABLE =
	"CREATE TABLE events (id INTEGER PRIMARY KEY, account BIGINT, name TEXT, amount DECIMAL(12, 2), day DATE, note TEXT)";
const fill = (joined) =>
	`INSERT INTO events SELECT n, n % 977, ${joined("'customer '", "n")}, n / 7.0, '2026-01-31', ${joined("'a note about event '", "n")}`;
const concat = (...parts) => `concat(${parts})`;
const ENGINES = {
	sqlite: [
		startSqlite,
		`WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < ${TENFOLD}) ${fill(concat)} FROM s`,
	],
	postgres: [startPostgres, `${fill(concat)} FROM generate_series(1, ${TENFOLD}) AS n`],
	mariadb: [startMariadb, `${fill(concat)} FROM (SELECT seq AS n FROM seq_1_to_${TENFOLD}) AS s`],
};
const select = (rows) => `SELECT * FROM events WHERE id <= ${rows}`;

/** The peak memory of Pi and its workers, and the longest that Pi takes to answer, while `action` runs. */
async function watched(pi, action) {
	const seen = { megabytes: 0, stallMs: 0 };
	let isRunning = true;
	const done = action().finally(() => {
		isRunning = false;
	});
	while (isRunning) {
		const family = processes().filter(({ pid, parent }) => pid === pi.child.pid || parent === pi.child.pid);
		seen.megabytes = Math.max(
			seen.megabytes,
			family.reduce((sum, { megabytes }) => sum + megabytes, 0),
		);
		seen.stallMs = Math.max(seen.stallMs, await time(() => pi.send({ type: "get_state" })));
		await sleep(20);
	}
	await done;
	return seen;
}

async function measure(server) {
	const settings = { "stateql.maxRows": TENFOLD, "stateql.maxMegabytes": 1000 };
	const pi = await startPi({ packages: [only("stateql")], settings, piSettings: { defaultTools: ["stateql"] } });
	async function ms(input, expected = "") {
		const { isError, text, ms: taken } = await pi.call("stateql", input);
		if (isError || !text.includes(expected)) throw new Error(text);
		return taken;
	}
	const query = (rows) => ms({ command: "query", sql: select(rows) }, `: ${rows.toLocaleString("en")} row`);
	pi.reply("Connect");
	const connectMs = await ms({ command: "connect", target: server.url });
	const [ours, bare] = [[], []];
	for (let run = 0; run < 15; run++) {
		bare.push(await time(() => server.sql(select(USUAL))));
		ours.push(await query(USUAL));
	}
	const oneRowMs = await query(1);
	const usual = await watched(pi, () => query(USUAL));
	const tenfold = await watched(pi, () => query(TENFOLD));
	const sortMs = await ms({ command: "filter", handle: "q_1", sort: ["amount desc"] });
	const summaryMs = await ms({ command: "summary", handle: "q_1" });
	await pi.stop();
	return {
		TimeRatio: ratio(median(ours), median(bare)),
		// Less moved by whatever else the machine is doing.
		BestTimeRatio: ratio(Math.min(...ours), Math.min(...bare)),
		TenfoldMemoryRatio: ratio(tenfold.megabytes, usual.megabytes),
		...Object.fromEntries(
			Object.entries({
				Query: median(ours),
				Connect: connectMs,
				OneRow: oneRowMs,
				Stall: tenfold.stallMs,
				Sort: sortMs,
				Summary: summaryMs,
			}).map(([name, value]) => [`${name}Ms`, Math.round(value)]),
		),
	};
}

export default async function () {
	const figures = {};
	for (const [engine, [start, rows]] of Object.entries(ENGINES)) {
		const server = await start();
		try {
			await server.sql(`${TABLE}; ${rows}`);
			for (const [name, value] of Object.entries(await measure(server))) figures[engine + name] = value;
		} finally {
			await server.stop();
		}
	}
	return figures;
}
