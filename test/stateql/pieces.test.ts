import { readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import * as fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { Passwords } from "../../extensions/stateql/connect/passwords.ts";
import { resolveSource, spellingsOf, splitPassword } from "../../extensions/stateql/connect/target.ts";
import { countRows, select, summarise } from "../../extensions/stateql/results/analyse.ts";
import { numberKey } from "../../extensions/stateql/results/cells.ts";
import { exportResult } from "../../extensions/stateql/results/export.ts";
import { readPage, readRows, writeResult } from "../../extensions/stateql/results/file.ts";
import { affectedRows } from "../../extensions/stateql/sql/affected.ts";
import { dangerOf, parseStatement } from "../../extensions/stateql/sql/statement.ts";
import { tokenize } from "../../extensions/stateql/sql/tokens.ts";
import { collect } from "../../extensions/stateql/worker/driver.ts";
import { openSqlite } from "../../extensions/stateql/worker/sqlite.ts";
import { scratch, writeFiles } from "../harness/scratch.ts";

afterEach(() => void vi.useRealTimers());

const SQLITE = { engine: "sqlite" };
const awkward = fc.string({ unit: fc.constantFrom(..."a'\"`\\;?$-/*#@:&%+ \n", "$$", "--", "é"), maxLength: 12 });

test.each([
	["sqlite:///C:/data/app.db?mode=ro", ["C:/data/app.db"]],
	["sqlite:///C:\\data\\app.db", ["C:\\data\\app.db"]],
	["file:/C:/data/app.db", ["C:/data/app.db"]],
	["C:\\data\\app.db", ["C:\\data\\app.db"]],
	["sqlite:///app.db", ["/app.db", "./app.db"]],
])("%s names %j", (text, paths) => expect(spellingsOf(text)).toEqual(paths));

test("whatever a string holds, it is one token", async () => {
	const quoted = (text) => `'${text.replaceAll("'", "''")}'`;
	const escaped = (text) => `'${text.replace(/['\\]/g, "\\$&")}'`;
	const spellings = [
		[SQLITE, quoted],
		[{ engine: "postgres" }, quoted],
		[{ engine: "postgres" }, (text) => `E${escaped(text)}\n${escaped(text)}`],
		[{ engine: "postgres" }, (text) => `$x$${text}$x$`],
		[{ engine: "mysql" }, escaped],
		[{ engine: "mysql", mode: "NO_BACKSLASH_ESCAPES" }, quoted],
	];
	await fc.assert(
		fc.property(awkward, fc.constantFrom(...spellings), (text, [dialect, spell]) => {
			expect(tokenize(`SELECT ${spell(text)} -- '\nx`, dialect).map((token) => token.text)).toEqual([
				"select",
				spell(text),
				"x",
			]);
		}),
	);
});

test.each([
	["UPDATE t SET a = 1 -- WHERE id = 1", true],
	["UPDATE t SET a = 'where'", true],
	['DELETE FROM "where"', true],
	["WITH gone AS (DELETE FROM t RETURNING id) SELECT * FROM gone WHERE id = 1", true],
	["ALTER TABLE t DROP COLUMN a", true],
	["CREATE OR REPLACE TABLE t (a INT)", true],
	["truncate t", true],
	["DELETE FROM t WHERE id = 1", false],
	["INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET a = 1", false],
	["CREATE TABLE u (t INT REFERENCES t ON DELETE CASCADE)", false],
])("%s is dangerous: %s", (sql, isDangerous) => {
	expect(dangerOf(parseStatement(sql, SQLITE)) !== undefined).toBe(isDangerous);
});

test.each([
	["UPDATE t AS x SET a = a + ?, b = (SELECT max(a) FROM t WHERE a > ?) WHERE x.a >= ? RETURNING a", [0, 0, 2], 2],
	["DELETE FROM t WHERE a IN (SELECT a FROM t LIMIT 1) OR b = x'00' -- all", [], 1],
	["INSERT INTO t (a, b) VALUES (7, 'x,y'), (8, coalesce(1, 2))", [], 2],
	["INSERT INTO t SELECT a + 10, b FROM t WHERE a <> ?", [1], 2],
	["INSERT OR IGNORE INTO t VALUES (1, 1)", [], undefined],
	["UPDATE t SET b = 1 FROM t AS u WHERE u.a > t.a", [], undefined],
	["DELETE FROM t LIMIT 1", [], undefined],
])("the rows of %s are foretold rightly, or not at all", (sql, params, expected) => {
	const database = new Database().exec("CREATE TABLE t (a UNIQUE, b); INSERT INTO t (a) VALUES (1), (2), (3)");
	const told = affectedRows(parseStatement(sql, SQLITE), params);
	expect(typeof told === "object" ? database.prepare(told.sql).pluck().get(told.params) : told).toBe(expected);
	if (expected) expect(database.prepare(sql).run(params).changes).toBe(expected);
});

test("SQLite itself refuses a write that gets past every check", async () => {
	const path = join(scratch(), "shop.db");
	new Database(path).exec("CREATE TABLE t AS SELECT 1 AS a").close();
	const driver = openSqlite(path, { readOnly: false });
	const removal = parseStatement("DELETE FROM t RETURNING a", SQLITE);
	await expect(collect((sink) => driver.read(removal, [], sink))).rejects.toThrow("readonly database");
	expect(await collect((sink) => driver.write(removal, [], sink))).toEqual([[1n]]);
	await driver.close();
});

test("decimals of any length sort as their values do", async () => {
	const spell = (units) =>
		`${units < 0 ? "-" : ""}${`${units < 0 ? -units : units}`.padStart(7, "0").replace(/\d{6}$/, ".$&")}`;
	const units = fc.oneof(fc.bigInt(-20n, 20n), fc.bigInt());
	await fc.assert(
		fc.property(units, units, (one, step) => {
			expect(numberKey(spell(one)) < numberKey(spell(one + step))).toBe(step > 0n);
			expect(numberKey(`${one}e-6`)).toBe(numberKey(spell(one)));
		}),
	);
});

const destination = () => ({ path: join(scratch(), "rows.sqlite"), maxRows: 1e6, maxBytes: 1e9 });

async function stored(columns, rows) {
	const to = destination();
	await writeResult(to, async (sink) => [sink.start(columns), rows.every(sink.add)]);
	return { path: to.path, columns };
}

test("a huge cell is clipped for a page and a summary, and whole for an export", async () => {
	const rows = [
		["short", 1n],
		["x".repeat(2e6), Buffer.alloc(2e6)],
	];
	const result = await stored(
		[..."ab"].map((name) => ({ name, kind: "any" })),
		rows,
	);
	const lengths = (read) => [...read].map((row) => row.map((cell) => cell.length ?? cell));
	expect(lengths(readPage(result.path, 0, 2))).toEqual([
		[5, 1n],
		[32_000, 32_000],
	]);
	expect(lengths(readRows(result.path))[1]).toEqual([2e6, 2e6]);
	expect(summarise(result, [0])).toEqual([
		{ nulls: 0n, mean: null, distinct: 2n, least: "short", most: "x".repeat(32_000), commonest: "short", times: 1n },
	]);
});

test("any page of a stored result comes back as it went in", async () => {
	const rows = Array.from({ length: 300 }, (_, n) => [BigInt(n), n / 3, "é".repeat(n * 5), Buffer.from([n]), null]);
	const { path } = await stored(
		[..."abcde"].map((name) => ({ name, kind: "any" })),
		rows,
	);
	await fc.assert(
		fc.property(fc.nat(310), fc.nat(120), (offset, limit) => {
			expect([...readPage(path, offset, limit)]).toEqual(rows.slice(offset, offset + limit));
		}),
	);
});

test("a server's numbers and times are compared by value", async () => {
	const rows = [
		["12345678901234567890.2", "2026-10-25 02:10:00+01"],
		["9", "2026-10-25 02:30:00+02"],
		["12345678901234567890.1", null],
	];
	const result = await stored(
		[
			{ name: "n", kind: "number" },
			{ name: "at", kind: "instant" },
		],
		rows,
	);
	for (const [sort, order] of [
		["n", [1, 2, 0]],
		["at", [1, 0, 2]],
	]) {
		const to = destination();
		await select(result, { sort: [sort] }, to);
		expect([...readRows(to.path)]).toEqual(order.map((index) => rows[index]));
	}
	expect(countRows(result, [{ column: "n", op: "=", value: "12345678901234567890.10" }])).toBe(1);
	expect(countRows(result, [{ column: "at", op: ">", value: "2026-10-25T01:00Z" }])).toBe(1);
	expect(() => countRows(result, [{ column: "at", op: ">", value: "2026-10-25" }])).toThrow("zones");
});

test("a password is taken out of a URL, escaped or not", async () => {
	await fc.assert(
		fc.property(awkward, (rest) => {
			const password = `p${rest}`;
			const spellings = [encodeURIComponent(password), ...(password.includes("%") ? [] : [password])];
			for (const spelled of spellings) {
				expect(splitPassword(`mysql://app:${spelled}@db:3306/shop`)).toEqual({
					rest: "mysql://app@db:3306/shop",
					password,
				});
			}
		}),
	);
	expect(splitPassword("postgres://db:5432/shop?user=a@b&password=x&ssl=1")).toEqual({
		rest: "postgres://db:5432/shop?user=a@b&ssl=1",
		password: "x",
	});
	expect(splitPassword("postgres://app:[masked:url:0a1b2c3d]@db/shop")).toEqual({ rest: "postgres://app@db/shop" });
});

test.each([
	["postgresql+psycopg2://app@db.example/shop", { engine: "postgres", port: 5432, tls: "verify" }],
	["postgres://app@db.example/shop?sslmode=prefer&schema=eu", { tls: "verify", options: "-c search_path=eu" }],
	["postgres://app@localhost/shop?host=db.example", { host: "db.example", tls: "verify" }],
	["postgres://app@/shop?host=/run/postgresql", { host: "/run/postgresql", tls: "off" }],
	["jdbc:mariadb://[::1]:3307/my%20shop?user=app", { engine: "mysql", host: "::1", user: "app", database: "my shop" }],
	["mysql://app@127.0.0.1.example/shop", { tls: "verify" }],
	["mysql://app@${HOST_PART}/shop?ssl-mode=DISABLED", { host: "db.example", tls: "off" }],
	["sqlite:///app.db", { path: expect.stringMatching(/app\.db$/) }],
	["file:./app.db?mode=ro", { path: expect.stringMatching(/app\.db$/) }],
])("%s is understood", (url, target) => {
	const cwd = writeFiles(scratch(), { ".env": `HOST_PART=db.example\nSHOP='${url}'\n`, "app.db": "" });
	expect(resolveSource({ env: "SHOP" }, cwd).target).toMatchObject(target);
});

test("a password is forgotten after an hour, and is offered to no other server", async () => {
	vi.useFakeTimers();
	const passwords = new Passwords({ signal: new AbortController().signal });
	const server = { engine: "postgres", user: "app", host: "db.example", port: 5432 };
	const { expired } = passwords.remember(server, "secret");
	vi.advanceTimersByTime(3_599_000);
	expect((await passwords.recall(server, false)).text).toBe("secret");
	expect(await passwords.recall({ ...server, host: "other.example" }, false)).toBeUndefined();
	vi.advanceTimersByTime(1000);
	expect([await passwords.recall(server, false), expired.aborted]).toEqual([undefined, true]);

	const inUse = passwords.remember(server, "secret");
	vi.advanceTimersByTime(1000);
	passwords.remember(server, "newer");
	expect(inUse.expired.aborted).toBe(false);
	vi.advanceTimersByTime(3_599_000);
	expect([(await passwords.recall(server, false)).text, inUse.expired.aborted]).toEqual(["newer", true]);
});

test("a CSV cell that a spreadsheet would change is marked as text", async () => {
	const [path, to] = ["rows.sqlite", "rows.csv"].map((name) => join(scratch(), name));
	const changed = ["007", "1.10", "12e3", "4111111111111111", " 5", -9007199254740993n];
	const { columns } = await writeResult({ path, maxRows: 100, maxBytes: 1e6 }, async (sink) => {
		sink.start([{ name: "a", kind: "any" }]);
		for (const cell of [...changed, "42", "0", 0.1 + 0.2, 123456789012345n]) sink.add([cell]);
	});
	exportResult({ path, columns }, "csv", to);
	expect(readFileSync(to, "utf8").split("\r\n").slice(1, -1)).toEqual([
		...changed.map((cell) => `"'${cell}"`),
		...['"42"', '"0"', "0.30000000000000004", "123456789012345"],
	]);
});
