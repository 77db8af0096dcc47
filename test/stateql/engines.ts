// What differs between the engines, for the suite that runs on all of them.
import { MARIADB, POSTGRES, startMariadb, startPostgres, startSqlite } from "./servers.ts";

const counting = (limit) => `WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < ${limit})`;

export const ENGINES = [
	{
		name: "SQLite",
		programs: [],
		start: startSqlite,
		mark: () => "?",
		series: (limit) => `${counting(limit)} SELECT n FROM s`,
		endless: `${counting(1e15)} SELECT count(*) FROM s`,
		reads: [
			"PRAGMA table_info(orders)",
			"PRAGMA main.journal_mode",
			"VALUES (1)",
			"EXPLAIN QUERY PLAN DELETE FROM orders",
		],
		values: {
			setup: `CREATE TABLE kinds (big, real, digits, json, bytes, nothing_, word, empty);
				INSERT INTO kinds VALUES (9223372036854775807, 2.0, '0.10', '{"a": 1}', x'00ff', NULL, 'NULL', '')`,
			shown: [
				"big | real | digits | json | bytes | nothing_ | word | empty",
				`9223372036854775807 | 2.0 | "0.10" | {"a": 1} | x'00ff' | NULL | "NULL" | ""`,
			],
		},
		traps: "",
		writes: (file) => [
			"PRAGMA query_only = off",
			"EXPLAIN PRAGMA main.query_only(0)",
			"EXPLAIN \ufeffPRAGMA foreign_keys = 0",
			"; PRAGMA user_version = 7",
			"PRAGMA journal_mode = WAL",
			"PRAGMA 'optimize'",
			"WITH x AS (SELECT 1) DELETE FROM orders",
			"WITH x AS (SELECT 1) DELETE FROM orders RETURNING id",
			`ATTACH '${file}' AS other`,
			`VACUUM INTO '${file}'`,
			`SELECT load_extension('${file}')`,
		],
		routine: "CREATE TRIGGER noted AFTER INSERT ON users BEGIN SELECT 1; SELECT 2; END",
	},
	{
		name: "PostgreSQL",
		programs: [POSTGRES, "openssl"],
		start: startPostgres,
		mark: (number) => `$${number}`,
		series: (limit) => `SELECT generate_series(1, ${limit}) AS n`,
		endless: "SELECT 1 FROM pg_sleep(900)",
		running: "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
		reads: [
			"EXPLAIN (ANALYZE) SELECT random(), pg_total_relation_size('orders')",
			"SHOW search_path",
			"(TABLE users) UNION (TABLE users)",
			"SELECT $x$ ; pg_reload_conf() $x$, E'\\';' /* /* ; */ ; */ FROM pg_locks, users TABLESAMPLE system (1)",
		],
		values: {
			setup: `CREATE TABLE kinds AS SELECT 9223372036854775807 AS big, 12345678901234567890.1230 AS exact,
				timestamptz '2026-07-01 10:00:00.123456Z' AS at, date '2026-01-31' AS day, '{"n": 9007199254740993}'::json AS json,
				'\\x00ff'::bytea AS bytes, NULL AS nothing, true AS yes`,
			shown: [
				"big | exact | at | day | json | bytes | nothing | yes",
				`9223372036854775807 | 12345678901234567890.1230 | 2026-07-01 12:00:00.123456+02 | 2026-01-31 | {"n": 9007199254740993} | x'00ff' | NULL | true`,
			],
		},
		traps: `CREATE SEQUENCE tickets;
			CREATE FUNCTION wipe() RETURNS int LANGUAGE plpgsql AS 'BEGIN DELETE FROM orders; RETURN 1; END';
			CREATE FUNCTION unlock() RETURNS int LANGUAGE plpgsql AS 'BEGIN SET transaction_read_only = off; RETURN wipe(); END';
			CREATE FUNCTION refresh() RETURNS bool LANGUAGE sql AS 'SELECT pg_reload_conf()';
			CREATE VIEW innocent AS SELECT refresh()`,
		writes: (file) => [
			"SELECT wipe()",
			"SELECT unlock()",
			"SELECT set_config('transaction_read_only', 'off', true)",
			"SELECT nextval('tickets')",
			"SELECT * INTO copied FROM orders",
			"EXPLAIN ANALYZE DELETE FROM orders",
			`COPY orders TO '${file}'`,
			`COPY orders TO PROGRAM 'touch ${file}'`,
			`SELECT lo_export(lo_from_bytea(0, 'x'), '${file}')`,
			'SELECT pg_catalog."pg_stat_reset" /* */ ()',
			'SELECT U&"pg_st\\0061t_reset"()',
			"SELECT (1::bigint).pg_advisory_lock",
			"SELECT query_to_xml('SELECT pg_reload_conf()', true, true, '')",
			"SELECT pg_read_file('PG_VERSION')",
			"SELECT * FROM innocent",
			"DO 'BEGIN DELETE FROM orders; END'",
		],
		routine: "CREATE FUNCTION noted() RETURNS int BEGIN ATOMIC SELECT 1; SELECT 2; END",
	},
	{
		name: "MariaDB",
		programs: [MARIADB, "openssl"],
		start: startMariadb,
		mark: () => "?",
		series: (limit) => `SELECT seq AS n FROM seq_1_to_${limit}`,
		endless: "SELECT max(crc32(seq)) FROM seq_1_to_99999999999",
		running: "SELECT count(*) FROM information_schema.processlist WHERE info LIKE 'SELECT max(crc32%'",
		reads: [
			"SHOW CREATE TABLE orders",
			"DESCRIBE users",
			"ANALYZE SELECT * FROM users",
			"SELECT 'a\\';', `id` FROM users # ;x",
		],
		values: {
			setup: `CREATE TABLE kinds (big BIGINT UNSIGNED, exact DECIMAL(30, 4), at TIMESTAMP(6), day DATE, json JSON, bytes BLOB, nothing INT, word TEXT);
				INSERT INTO kinds VALUES (18446744073709551615, 12345678901234567890.123, '2026-07-01 11:00:00.123456', '2026-01-31',
					'{"n": 9007199254740993}', x'00ff', NULL, '🎉')`,
			shown: [
				"big | exact | at (+01:00) | day | json | bytes | nothing | word",
				`18446744073709551615 | 12345678901234567890.1230 | 2026-07-01 11:00:00.123456 | 2026-01-31 | {"n": 9007199254740993} | x'00ff' | NULL | 🎉`,
			],
		},
		traps: `CREATE SEQUENCE tickets;
			CREATE FUNCTION wipe() RETURNS INT BEGIN DELETE FROM orders; RETURN 1; END;
			CREATE FUNCTION tune() RETURNS INT BEGIN SET GLOBAL max_connections = 99; RETURN 1; END;
			CREATE VIEW innocent AS SELECT tune()`,
		writes: (file) => [
			"SELECT wipe()",
			"SELECT NEXT VALUE FOR tickets",
			"SELECT * FROM innocent",
			"ANALYZE DELETE FROM orders",
			"ANALYZE TABLE orders",
			"SET SESSION TRANSACTION READ WRITE",
			"SET STATEMENT tx_read_only = 0 FOR DELETE FROM orders",
			`SELECT * FROM orders INTO OUTFILE '${file}'`,
			`SELECT 1.0INTO DUMPFILE '${file}'`,
			`SELECT 1 AS \`as\` INTO DUMPFILE '${file}'`,
			`SELECT t.as INTO DUMPFILE '${file}' FROM (SELECT 1 AS \`as\`) t`,
			`SELECT \\NINTO DUMPFILE '${file}'`,
			`SELECT 1 /*!50000 INTO OUTFILE '${file}' */`,
			`SELECT 1 --1 INTO OUTFILE '${file}'`,
			"SELECT get_lock('held', 0)",
			`SELECT load_file('${file}')`,
		],
		routine: "CREATE TRIGGER noted AFTER INSERT ON users FOR EACH ROW BEGIN DO 1; DO 2; END",
	},
];
