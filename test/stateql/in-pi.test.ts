// What does not depend on the engine, on SQLite.
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { CONTROLS, only } from "../harness/home.ts";
import { call, requestText } from "../harness/model.ts";
import { missing } from "../harness/programs.ts";
import { runPi } from "../harness/rpc.ts";
import { makeRepo, scratch } from "../harness/scratch.ts";
import { startTerminal } from "../harness/terminal.ts";
import { contentsOf, startStateql } from "./drive.ts";
import { ENGINES } from "./engines.ts";
import { processes } from "./processes.ts";

const [SQLITE] = ENGINES;
const SHOP = `CREATE TABLE orders (id INTEGER PRIMARY KEY, customer TEXT, total REAL, note TEXT);
	INSERT INTO orders SELECT n, 'customer ' || (n % 7), nullif(n % 50, 0) + 0.5, 'note ' || n FROM (${SQLITE.series(200)})`;

function database(path, sql = SHOP) {
	mkdirSync(dirname(path), { recursive: true });
	new Database(path).exec(sql).close();
	return path;
}

function shop(sql) {
	const cwd = makeRepo();
	const path = database(join(cwd, "shop.db"), sql);
	return { cwd, orders: () => new Database(path).prepare("SELECT count(*) FROM orders").pluck().get() };
}

test("a result is paged, filtered, summarised and exported without the database, also after a restart", async () => {
	const [{ cwd }, home] = [shop(), scratch("store")];
	const first = await startStateql({ cwd, env: { STQL_HOME: home }, packages: [only("stateql", "core")] });
	await first.ok("connect", { target: "sqlite:./shop.db" });
	await first.ok("query", "SELECT * FROM orders");
	await first.ok("alias", { handle: "q_1", name: "all" });
	await first.ok(
		"query",
		`SELECT '=1+1' AS "@a", -5 AS n, 'a,"b"' AS n, NULL AS x, 9007199254740993 AS big, printf('%.5000c', 'y') AS long`,
	);
	await first.stop();

	const pi = await startStateql({ world: first.world });
	expect(await pi.ok("rows", { handle: "all", offset: 198, limit: 1, columns: ["note", "id"] })).toBe(
		"q_1: 200 rows\nnote | id\nnote 199 | 199\n1 more: rows with offset 199.",
	);
	const where = [
		{ column: "total", op: ">", value: 48 },
		{ column: "customer", op: "like", value: "% 0" },
	];
	expect(await pi.ok("filter", { handle: "q_1", where, sort: ["id desc"] })).toBe(
		"q_3: 2 rows\nid | customer | total | note\n98 | customer 0 | 48.5 | note 98\n49 | customer 0 | 49.5 | note 49",
	);
	expect(await pi.ok("count", { handle: "all", where: [{ column: "total", op: "=", value: null }] })).toMatch(
		/^4 matches/,
	);
	expect(await pi.ok("summary", { handle: "all", columns: ["total"] })).toContain(
		"total: 49 distinct, 4 NULL, from 1.5 to 49.5, mean ≈ 25.5",
	);
	expect(await pi.ok("rows", { handle: "q_2", columns: ["long"] })).toMatch(/\ny{5000}$/);
	expect(await pi.fails("rows", { handle: "all", columns: ["totl"] })).toContain("id, customer, total, note");

	await pi.command("/stateql export q_2");
	await pi.command("/stateql export q_2 my rows.json");
	const csv = readFileSync(join(cwd, "q_2.csv"), "utf8");
	expect(csv.replace(/y+/, "y")).toBe(
		`\ufeff"'@a","n","n","x","big","long"\r\n"'=1+1",-5,"a,""b""",,"'9007199254740993","y"\r\n`,
	);
	expect(JSON.parse(readFileSync(join(cwd, "my rows.json"), "utf8"))).toMatchObject([
		{ "@a": "=1+1", n: -5, "n:2": 'a,"b"', x: null, big: "9007199254740993" },
	]);
	expect(await pi.command("/stateql export q_1 q_2.csv")).toContain("exists");
	expect(readFileSync(join(cwd, "q_2.csv"), "utf8")).toBe(csv);

	pi.answer("Next page", "Close");
	await pi.command("/stateql open all");
	expect(pi.card()).toMatch(/rows 21–40 of 200.*note 40$/s);
	expect((await runPi(pi.world, "-p", "/stateql open q_3")).stdout).toMatch(/rows 1–2 of 2.*note 49/s);
	expect(await pi.command("/stateql")).toContain("q_1 (all): 200 rows");
	expect(await pi.command("/pylon doctor")).toMatch(/StateQL.*3 results.*STQL_HOME/);
	expect(existsSync(join(pi.agentDir, "pylon/stateql"))).toBe(false);
	const stored = () => readdirSync(home, { recursive: true }).map((name) => join(home, name));
	expect(stored().filter((path) => statSync(path).mode & 0o077)).toEqual([]);

	await pi.command("/stateql clear");
	await pi.command("/pylon settings stateql.keepHours 0.000001");
	await pi.ok("connect", { target: "shop.db" });
	await pi.ok("query", "SELECT 1");
	await expect
		.poll(async () => (await pi.call("stateql", { command: "rows", handle: "q_4" })).text)
		.toContain("expired");
});

test("leaving the session asks about an open transaction, and a reload says that it was rolled back", async () => {
	const { cwd, orders } = shop();
	const pi = await startStateql({ cwd, packages: [only("stateql"), CONTROLS] });
	await pi.ok("connect", { target: "shop.db", read_only: false });
	await pi.ok("begin");
	await pi.ok("exec", "DELETE FROM orders WHERE id = 1");
	pi.answer("Cancel");
	expect(await pi.send({ type: "new_session" })).toEqual({ cancelled: true });
	expect(pi.card()).toMatch(/rolls back 1 transaction.*shop\.db.*1 write/s);
	expect(await pi.command("/do-reload")).toContain("The transaction on c1 was rolled back: Pi reloaded.");
	expect(orders()).toBe(200);
});

test("long SQL is counted, refused and written as short SQL is", async () => {
	const { cwd, orders } = shop();
	const pi = await startStateql({ cwd });
	await pi.ok("connect", { target: "shop.db", read_only: false });
	const insert = `INSERT INTO orders (note) VALUES ${Array.from({ length: 5000 }, (_, n) => `('note ${n}')`)}`;
	expect(await pi.fails("exec", `${insert}; DROP TABLE orders`)).toBe("Send one statement at a time.");
	expect(await pi.ok("plan", insert)).toContain("Affects: 5,000 rows");
	expect(await pi.ok("apply", { handle: "p_1" })).toBe("w_1: committed, 5,000 rows");
	expect(orders()).toBe(5200);
});

test("a card says when a file is a store, and a mistyped path creates nothing", async () => {
	const { cwd } = shop(
		Array.from({ length: 1000 }, (_, n) => `CREATE TABLE some_table_${n} (id INTEGER PRIMARY KEY, name TEXT)`)
			.join(";")
			.replace(/^/, "BEGIN;")
			.concat(";COMMIT"),
	);
	const pi = await startStateql({ cwd });
	expect(await pi.fails("connect", { target: "shpo.db", read_only: false })).toContain(
		"neither an existing SQLite file",
	);
	expect(await pi.fails("connect", { target: "README.md" })).toContain("not a database");
	expect(readdirSync(cwd).sort()).toEqual([".git", "README.md", "shop.db"]);

	await pi.ok("connect", { target: "shop.db" });
	expect(pi.dialogs.at(-1).options[0]).toBe("Connect");
	const names = await pi.ok("inspect");
	expect(names).toMatch(/^1,000 tables.*more: use offset \d+\.$/s);
	expect(names.length).toBeLessThan(8300);
	expect((await pi.ok("inspect", { table: "*_99*" })).split("\n")).toHaveLength(11);

	symlinkSync(database(join(pi.agentDir, "pylon/some.sqlite")), join(cwd, "link.db"));
	linkSync(database(join(pi.agentDir, "pylon/other.sqlite")), join(cwd, "hard.db"));
	database(join(pi.env.HOME, ".mozilla/profile/cookies.sqlite"));
	const warnings = {
		"link.db": "Pylon's own stores",
		"hard.db": "hard link",
		"~/.mozilla/profile/cookies.sqlite": "logins, cookies",
	};
	for (const [target, warning] of Object.entries(warnings)) {
		pi.answer("Deny");
		await pi.fails("connect", { target });
		expect([pi.card(), pi.dialogs.at(-1).options[0]]).toEqual([expect.stringContaining(warning), "Deny"]);
		expect(pi.card()).not.toContain("cannot be undone");
	}
	await pi.ok("connect", { target: "shop.db", read_only: false });
	for (const sql of ["ATTACH 'link.db' AS other", "VACUUM INTO 'copy.db'"])
		expect(await pi.fails("exec", sql)).toContain("not confirmed");

	pi.answer("Deny");
	await pi.fails("save_profile", { profile: "shop", target: "shop.db" });
	await pi.fails("connect", { profile: "shop" });
	await pi.ok("save_profile", { profile: "shop", target: "shop.db", read_only: false });
	expect(await pi.ok("connect", { profile: "shop" })).toMatch(/^shop: SQLite .*read and write/);
	await pi.ok("remove_profile", { profile: "shop" });
	expect(pi.card()).toMatch(/Remove the profile.*shop\.db, read and write/s);
});

test("nothing is written in plan mode, with nobody to ask, or from a masked value", async () => {
	const { cwd, orders } = shop();
	const pi = await startStateql({ cwd, packages: [only("stateql", "continuity", "guard")] });
	await pi.ok("connect", { target: "shop.db", read_only: false });
	const masked = { sql: "UPDATE orders SET note = ?", params: ["[masked:TOKEN:0a1b2c3d]"] };
	expect(await pi.fails("exec", masked)).toContain("holds a mask");
	expect(await pi.fails("exec", { ...masked, params: [2 ** 60] })).toContain("as a string");
	await pi.ok("exec", { sql: "UPDATE orders SET note = ? WHERE id = 1", params: ["a private parameter"] });
	await pi.fails("exec", "CREATE USER app PASSWORD 'typed-into-sql'");
	expect(contentsOf(join(pi.agentDir, "pylon"))).not.toMatch(/private parameter|typed-into-sql/);

	await pi.ok("plan", "DELETE FROM orders");
	await pi.command("/plan");
	const asked = pi.dialogs.length;
	await pi.ok("query", "SELECT 1");
	for (const command of ["exec", "apply", "begin", "commit"]) {
		expect(await pi.fails(command, { sql: "DELETE FROM orders", handle: "p_1" })).toContain("Plan mode");
	}
	expect(pi.dialogs).toHaveLength(asked);

	const steps = [
		{ command: "connect", target: "shop.db", read_only: false },
		{ command: "exec", sql: "DELETE FROM orders" },
	];
	pi.script(...steps.map((input) => call("stateql", input)));
	await runPi(pi.world, "-p", "Empty it.");
	expect(requestText(pi.requests.at(-1))).toContain("nobody is there to ask");
	expect(orders()).toBe(200);
});

test("a worker does not outlive a Pi that is killed in mid-write", async () => {
	const { cwd, orders } = shop();
	const pi = await startStateql({ cwd });
	await pi.ok("connect", { target: "shop.db", read_only: false });
	await pi.ok("begin");
	await pi.ok("exec", "DELETE FROM orders WHERE id > 5");
	pi.script(call("stateql", { command: "query", sql: SQLITE.endless }));
	await pi.send({ type: "prompt", message: "Go." });
	const store = join(pi.agentDir, "pylon/stateql");
	await expect.poll(() => readdirSync(store, { recursive: true }).join()).toMatch(/results.*\.sqlite/);

	const [worker] = processes().filter(({ parent }) => parent === pi.child.pid);
	pi.child.kill("SIGKILL");
	await expect.poll(() => processes().some(({ pid }) => pid === worker.pid)).toBe(false);
	expect(orders()).toBe(200);
	expect((await runPi(pi.world, "-p", "/stateql history")).stdout).toContain("w_1: rolled back");
});

test.skipIf(missing("tmux"))("in a terminal, the card confirms a write and the table shows a result", async () => {
	const { cwd, orders } = shop();
	const terminal = await startTerminal({
		cwd,
		rows: 30,
		packages: [only("stateql", "focus")],
		piSettings: { defaultTools: ["stateql"] },
	});
	const step = (command, input) => call("stateql", { command, ...input });
	await terminal.submit(
		"Tidy the orders.",
		step("connect", { target: "shop.db", read_only: false }),
		step("query", { sql: "SELECT * FROM orders" }),
		step("begin"),
		step("exec", { sql: "DELETE FROM orders" }),
		step("exec", { sql: "DELETE FROM orders\nWHERE customer = ? AND total < ?", params: ["customer 3", 20] }),
		step("commit"),
	);
	await terminal.dialog(/Connect to this database.*read and write/s);
	terminal.press("Enter");
	await terminal.dialog(/cannot be undone.*200 rows.*no WHERE.*❯ Deny .*transaction open: c1/s);
	terminal.press("Enter");
	await terminal.dialog(/Affects +11 rows.*WHERE customer = \?.*1: "customer 3".*❯ Run it/s);
	terminal.press("Enter");
	await terminal.dialog("Commit this transaction?");
	expect(orders()).toBe(200);
	terminal.press("Enter");
	await terminal.see(/stateql exec DELETE FROM orders WHERE.*stateql commit.*Done\./s);
	await terminal.gone("transaction open");
	expect(orders()).toBe(189);

	await terminal.submit("/stateql open");
	await terminal.dialog(/❯ +1 +customer 1/);
	terminal.press("G");
	await terminal.see(/200\/200.*❯ 200/s);
	terminal.press("Escape");
	await terminal.gone("200/200");
});
