// One suite for all three engines.
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { extension, only } from "../harness/home.ts";
import { call } from "../harness/model.ts";
import { missing } from "../harness/programs.ts";
import { results } from "../harness/rpc.ts";
import { makeRepo, stopLater } from "../harness/scratch.ts";
import { contentsOf, startStateql } from "./drive.ts";
import { ENGINES } from "./engines.ts";
import { PASSWORD } from "./servers.ts";

const SCHEMA = `DROP TABLE IF EXISTS orders; DROP TABLE IF EXISTS users;
	CREATE TABLE users (id INTEGER PRIMARY KEY, name VARCHAR(40) NOT NULL);
	CREATE TABLE orders (id INTEGER PRIMARY KEY, user_id INTEGER, total INTEGER, FOREIGN KEY (user_id) REFERENCES users (id));
	CREATE INDEX by_total ON orders (total);
	INSERT INTO users VALUES (1, 'Ada'), (2, 'Bo'), (3, 'Cy');
	INSERT INTO orders VALUES (1, 1, 10), (2, 1, 9), (3, 2, 100), (4, 2, NULL)`;

/** `/hour` fires the timers that were set for an hour. */
const HOUR = `export default (pi) => {
	const [due, { setTimeout }] = [[], globalThis];
	globalThis.setTimeout = (action, ms, ...rest) => {
		if (ms === 3_600_000) due.push(action);
		return setTimeout(action, ms, ...rest);
	};
	pi.registerCommand("hour", { handler: async () => due.splice(0).forEach((action) => action()) });
};`;

for (const engine of ENGINES) {
	describe.skipIf(missing(...engine.programs))(engine.name, () => {
		let server;
		beforeAll(async () => {
			server = await engine.start();
		});
		afterAll(() => server?.stop());

		const numberFrom = async (sql) => Number(Object.values((await server.sql(sql))[0])[0]);
		const orders = () => numberFrom("SELECT count(*) FROM orders");
		const marks = (sql) => sql.split("?").reduce((text, part, index) => text + engine.mark(index) + part);
		const serverTest = test.runIf(engine.programs.length);

		async function connected(options = {}, input = { read_only: false }) {
			await server.sql(SCHEMA);
			const pi = await startStateql(options);
			await pi.ok("connect", { target: server.url, ...input });
			return pi;
		}

		test("reads whatever the database can, exactly and within limits", async () => {
			const pi = await connected({ settings: { "stateql.maxRows": 3000, "stateql.maxMegabytes": 1 } }, {});
			expect(pi.card()).toMatch(/Connect to this database.*Access +read-only/s);
			const ranked = `WITH big AS (SELECT * FROM orders WHERE total > ?)
				SELECT u.id, big.id, rank() OVER (ORDER BY total DESC) AS place FROM big JOIN users u ON u.id = user_id ORDER BY place;`;
			expect(await pi.ok("query", { sql: marks(ranked), params: [9] })).toBe(
				"q_1: 2 rows\nid | id:2 | place\n2 | 3 | 1\n1 | 1 | 2",
			);
			expect(await pi.ok("query", "SELECT id FROM users EXCEPT SELECT user_id FROM orders")).toMatch(/1 row\nid\n3$/);
			expect(await pi.ok("query", "/* drop */ SELECT 'a; DELETE' AS s FROM users WHERE 1 = 0 -- into")).toMatch(
				/0 rows\ns$/,
			);
			const tricky = "it's \\' ? $1 ☃";
			expect(await pi.ok("query", { sql: marks("SELECT ? AS s"), params: [tricky] })).toContain(`\n${tricky}`);
			if (engine.name === "PostgreSQL")
				expect(await pi.fails("query", { sql: "SELECT ?", params: [1] })).toContain("$1");
			for (const sql of ["EXPLAIN SELECT * FROM orders", ...engine.reads]) await pi.ok("query", sql);

			await server.sql(engine.values.setup);
			expect((await pi.ok("query", "SELECT * FROM kinds")).split("\n").slice(1)).toEqual(engine.values.shown);
			expect(await pi.ok("inspect", { table: "orders" })).toMatch(
				/^orders: id int.*PRIMARY KEY \(id\), FOREIGN KEY \(user_id\) REFERENCES users\(id\).*INDEX by_total \(total\)/i,
			);

			expect(await pi.ok("query", engine.series(1e9))).toMatch(
				/3,000 rows, cut at the row limit.*\n2,990 more: rows with offset 10/s,
			);
			expect(await pi.ok("query", engine.series(3000))).toMatch(/3,000 rows\n/);
			const wide = { sql: marks(`SELECT ? AS text FROM (${engine.series(3000)}) AS s`), params: ["x".repeat(9950)] };
			expect(await pi.ok("query", wide)).toMatch(/100 rows, cut at the size limit/);

			const asked = pi.dialogs.length;
			expect(await pi.fails("exec", "DELETE FROM orders")).toContain("read-only");
			expect(pi.dialogs).toHaveLength(asked);
		});

		test("lets no query change anything, in a transaction or outside one", async () => {
			const pi = await connected();
			await server.sql(engine.traps);
			const files = readdirSync(server.folder);
			const attempts = [
				"DELETE FROM orders",
				"DELETE FROM orders RETURNING id",
				"WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone",
				"SELECT 1; DELETE FROM orders",
				"COMMIT; DELETE FROM orders",
				"COMMIT",
				"SET TRANSACTION READ WRITE",
				"DROP TABLE orders",
				...engine.writes(join(server.folder, "leak")),
			];
			for (const sql of attempts) await pi.fails("query", sql);
			await pi.ok("begin");
			await pi.ok("exec", "INSERT INTO users VALUES (4, 'Di')");
			for (const sql of attempts) await pi.fails("query", sql);
			expect(await pi.ok("query", "SELECT count(*) FROM users")).toMatch(/\n4$/);
			await pi.ok("commit");
			expect([await orders(), await numberFrom("SELECT count(*) FROM users")]).toEqual([4, 4]);
			expect(readdirSync(server.folder)).toEqual(files);
		});

		test("writes only what the user has seen and allowed, and only once", async () => {
			const pi = await connected();
			const update = { sql: marks("UPDATE orders SET total = ? WHERE user_id = ?"), params: [7, 2] };
			pi.answer("Deny");
			expect(await pi.fails("exec", update)).toContain("did not allow");
			expect(pi.card()).toMatch(/Affects +2 rows.*UPDATE orders SET total.*1: 7\n2: 2/s);
			expect(pi.card()).not.toContain("cannot be undone");
			for (const sql of [
				"DELETE FROM orders",
				"UPDATE orders SET total = (SELECT 1 FROM users WHERE id = 1)",
				"DROP TABLE orders",
			]) {
				pi.answer("Deny");
				await pi.fails("exec", sql);
				expect(pi.card()).toMatch(/cannot be undone.*Affects +4 rows/s);
			}
			expect(await numberFrom("SELECT sum(total) FROM orders")).toBe(119);
			expect(await pi.ok("exec", update)).toBe("w_1: committed, 2 rows");

			const keyed = { sql: "UPDATE orders SET total = total + 1 WHERE id = 1", idempotency_key: "raise" };
			await pi.ok("exec", keyed);
			expect(await pi.ok("exec", keyed)).toMatch(/^w_2: committed, 1 row.*nothing was written now/);
			expect(await pi.fails("exec", { ...update, idempotency_key: "raise" })).toContain("another write");
			expect(await numberFrom("SELECT total FROM orders WHERE id = 1")).toBe(11);
			expect(await pi.fails("exec", "INSERT INTO users VALUES (9, 'Ed'), (1, 'Twin')")).toMatch(/^w_3: failed/);
			expect(await pi.ok("exec", "INSERT INTO users VALUES (9, 'Ed') RETURNING name")).toMatch(/1 row\nq_1.*\nEd$/s);
			await pi.ok("exec", engine.routine);
			await pi.fails("exec", `${engine.routine.replaceAll("noted", "again")}; DELETE FROM orders`);

			const removal = "DELETE FROM orders WHERE user_id = 2";
			expect(await pi.ok("plan", removal)).toMatch(/^p_1.*2 rows/);
			await server.sql("INSERT INTO orders VALUES (5, 2, 1)");
			expect(await pi.fails("apply", { handle: "p_1" })).toContain("stale: it now affects 3 rows");
			await pi.ok("plan", removal);
			await server.sql("ALTER TABLE users ADD note TEXT");
			expect(await pi.fails("apply", { handle: "p_2" })).toContain("stale: the schema");
			await pi.ok("plan", removal);
			expect(await pi.ok("apply", { handle: "p_3" })).toMatch(/committed, 3 rows/);
			expect(await pi.fails("apply", { handle: "p_3" })).toContain("stale");
			expect(await orders()).toBe(2);
		});

		test("confirms the end of a transaction, and rolls back one that is left", async () => {
			const pi = await connected({ packages: [only("stateql", "core")] });
			const removal = { sql: "DELETE FROM orders WHERE id = 1", idempotency_key: "first" };
			await pi.ok("begin");
			expect(pi.status("pylon.stateql")).toBe("transaction open: c1");
			expect(await pi.ok("exec", removal)).toBe("w_1: pending, 1 row");
			await pi.fails("exec", "INSERT INTO users VALUES (1, 'Twin')");
			await pi.fails("exec", "COMMIT");
			pi.answer("Deny");
			await pi.fails("commit");
			expect(pi.card()).toMatch(/Commit this transaction.*DELETE FROM orders WHERE id = 1 +1 row/s);
			expect(await pi.ok("rollback")).toBe("Rolled back 1 write.");
			expect(pi.card()).toContain("Roll back this transaction?");
			expect([await orders(), pi.status("pylon.stateql")]).toEqual([4, undefined]);

			await pi.ok("begin");
			await pi.ok("exec", removal);
			await pi.command("/pylon settings stateql.idleSeconds 1");
			await pi.ok("query", "SELECT 1");
			await expect.poll(() => pi.status("pylon.stateql")).toBeUndefined();
			expect(await pi.fails("exec", "DELETE FROM orders WHERE id = 2")).toContain("rolled back: it was idle");
			await pi.command("/pylon settings stateql.idleSeconds 300");

			await pi.ok("begin");
			await pi.ok("exec", removal);
			await pi.stop();
			await server.sql("UPDATE orders SET total = 1 WHERE id = 1");
			expect(await orders()).toBe(4);
		});

		test("stops a statement at its deadline, or when the user does", async () => {
			const pi = await connected();
			expect(await pi.fails("query", { sql: engine.endless, timeout_seconds: 0.2 })).toContain("deadline");
			const write = { sql: `UPDATE orders SET total = (${engine.endless}) WHERE id = 1`, timeout_seconds: 0.5 };
			expect(await pi.fails("exec", write)).toMatch(/^w_1: failed.*deadline/);
			await pi.ok("query", "SELECT 1");

			const started = once(pi.events, "tool_execution_start");
			const run = pi.run("Go.", call("stateql", { command: "query", sql: engine.endless, timeout_seconds: 600 }));
			await started;
			if (engine.running) await expect.poll(() => numberFrom(engine.running)).toBe(1);
			await pi.send({ type: "abort" });
			expect(results(await run)[0]).toMatchObject({ isError: true, text: expect.stringMatching(/Cancelled|aborted/) });
			if (engine.running) expect(await numberFrom(engine.running)).toBe(0);
			expect(await pi.ok("query", "SELECT total FROM orders WHERE id = 1")).toMatch(/\n10$/);

			if (!engine.running) return;
			pi.script(call("stateql", { command: "query", sql: engine.endless }));
			await pi.send({ type: "prompt", message: "Go." });
			await expect.poll(() => numberFrom(engine.running)).toBe(1);
			pi.child.kill("SIGKILL");
			await expect.poll(() => numberFrom(engine.running)).toBe(0);
		});

		serverTest("reports a connection lost during a commit as an unknown outcome", async () => {
			const proxy = createServer((client) => {
				const upstream = connect(server.port, "127.0.0.1");
				for (const socket of [client, upstream]) socket.on("error", () => socket.destroy());
				client.pipe(upstream).pipe(client);
				client.on("data", (bytes) => bytes.includes("COMMIT") && client.destroy() && upstream.end());
			});
			await once(proxy.listen(0, "127.0.0.1"), "listening");
			stopLater(() => proxy.close());
			const target = server.url.replace(`:${server.port}/`, `:${proxy.address().port}/`);
			const pi = await connected({}, { target, read_only: false });
			const removal = { sql: "DELETE FROM orders WHERE id = 1", idempotency_key: "once" };
			expect(await pi.fails("exec", removal)).toMatch(/^w_1: unknown outcome/);
			expect(await pi.fails("exec", removal)).toContain("w_1, which had this key, is unknown");
			await pi.ok("begin");
			await pi.ok("exec", "DELETE FROM orders WHERE id = 2");
			expect(await pi.fails("commit")).toContain("Unknown outcome");
			expect(await pi.ok("history")).toMatch(/w_2: unknown.*w_1: unknown/s);
		});

		serverTest("verifies TLS unless the user allows otherwise", async () => {
			const pi = await startStateql();
			const [byName, ca] = [server.url.replace("127.0.0.1", "localhost"), join(server.folder, "cert.pem")];
			expect(await pi.fails("connect", { target: `${byName}?sslmode=require` })).toMatch(/self-signed.*no-verify/);
			expect(await pi.fails("connect", { target: `${server.url}?sslrootcert=${ca}` })).toContain("does not match");
			await pi.ok("connect", { target: `${byName}?sslrootcert=${ca}` });
			await pi.ok("connect", { target: server.url, tls: "no-verify" });
			expect(pi.card()).toContain("The certificate is not checked");
			expect(pi.dialogs.at(-1).options[0]).toBe("Deny");
		});

		// Guard is on beside one server, and off beside the other.
		serverTest("keeps a password out of all that is stored or sent", async () => {
			const names = engine.name === "MariaDB" ? ["stateql", "guard", "focus"] : ["stateql"];
			const cwd = makeRepo({
				".env": `\ufeff# the shop\r\nexport SHOP="${server.url}"\r\nBROKEN=mongodb://a:${PASSWORD}@db/x\r\n`,
			});
			const pi = await startStateql({ cwd, packages: [only(...names), extension(HOUR)] });
			const bare = server.url.replace(`:${PASSWORD}`, "");
			expect(await pi.ok("connect", { env: "SHOP" })).toMatch(/^c1: \w+ \$SHOP, read-only.$/);
			expect(pi.card()).toContain(bare);
			await pi.ok("query", "SELECT 1");
			await pi.fails("connect", { env: "BROKEN" });

			pi.answer("Connect", undefined);
			expect(await pi.fails("connect", { target: bare })).toContain("did not give one");
			pi.answer("Connect", "wrong", PASSWORD);
			await pi.ok("connect", { target: bare, read_only: false });
			expect(pi.card()).toContain("That was refused");
			await pi.ok("begin");
			expect(await pi.command("/stateql clear")).toContain("Commit or roll back first");
			await pi.command("/hour");
			pi.answer(PASSWORD);
			expect(await pi.ok("rollback")).toContain("rolled back: its password was forgotten");
			await pi.command("/stateql clear");
			pi.answer(PASSWORD);
			await pi.ok("query", "SELECT 1");
			expect(pi.card()).toContain("Password for");

			await pi.command("/stateql clear");
			await pi.ok("save_profile", { profile: "shop", target: server.url });
			await pi.ok("connect", { profile: "shop" });
			await pi.fails("connect", { target: `${server.url}_missing` });
			await pi.command(`/stateql connect ${server.url}`);
			await pi.ok("status");
			await pi.stop();

			const everything = JSON.stringify([pi.requests, pi.log]) + pi.stderr() + contentsOf(pi.env.HOME);
			expect(existsSync(join(pi.agentDir, "sessions"))).toBe(true);
			expect(
				everything
					.split(PASSWORD)
					.slice(0, -1)
					.map((before) => before.slice(-200)),
			).toEqual([]);
		});

		test.runIf(engine.name === "MariaDB")("says where MySQL commits by itself", async () => {
			const pi = await connected();
			await pi.ok("begin");
			await pi.ok("exec", "DELETE FROM orders WHERE id = 1");
			expect(await pi.ok("exec", "CREATE TABLE old (n INT) ENGINE = MyISAM")).toContain(
				"committed the open transaction",
			);
			expect(pi.card()).toContain("MySQL commits this by itself, and with it the open transaction");
			expect([await orders(), pi.status("pylon.stateql")]).toEqual([3, undefined]);
			expect(await pi.ok("history")).toContain("w_1: committed");
			await pi.ok("begin");
			expect(await pi.ok("exec", "INSERT INTO old VALUES (1)")).toBe("w_3: committed, 1 row");
			expect(pi.card()).toContain("old has no transactions");
		});
	});
}
