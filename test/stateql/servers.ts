// Real PostgreSQL and MariaDB servers on loopback, each in a folder of its own.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, globSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import Database from "better-sqlite3";
import mysql from "mysql2/promise";
import pg from "pg";

export const PASSWORD = "c0rrect-h0rse-b4ttery";
// Debian keeps the servers off an ordinary user's PATH.
export const POSTGRES = globSync("/usr/lib/postgresql/*/bin/postgres").at(-1) ?? "postgres";
export const MARIADB = globSync("/usr/sbin/mariadbd").at(-1) ?? "mariadbd";

const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
/** Neither server runs as root. */
const account = () => (process.getuid() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : {});

async function freePort() {
	const server = createServer().listen(0, "127.0.0.1");
	await once(server, "listening");
	const { port } = server.address();
	await once(server.close(), "close");
	return port;
}

/** In the temp directory, since the server's account cannot enter the home folder. It has a self-signed certificate. */
async function serverFolder(files = {}) {
	const folder = mkdtempSync(join(tmpdir(), "pylon-database-"));
	const options = { cwd: folder, ...account() };
	const run = (program, ...args) => promisify(execFile)(program, args, options);
	for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
	if (options.uid)
		for (const name of ["", ...readdirSync(folder)]) chownSync(join(folder, name), options.uid, options.gid);
	const request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost";
	await run("openssl", ...request.split(" "), "-addext", "subjectAltName=DNS:localhost");

	async function serve(program, args, signal, connect) {
		const server = spawn(program, args, { ...options, stdio: "ignore" });
		const exited = once(server, "exit");
		const kill = () => server.kill(signal);
		process.on("exit", kill);
		for (;;) {
			const admin = await connect().catch((error) => (server.exitCode === null ? undefined : Promise.reject(error)));
			if (!admin) await sleep(50);
			else {
				const stop = async () => {
					await admin.end();
					kill();
					await exited;
					rmSync(folder, { recursive: true });
				};
				return { admin, stop };
			}
		}
	}
	return { folder, run, serve, port: await freePort() };
}

export async function startPostgres() {
	const { folder, run, serve, port } = await serverFolder({ password: PASSWORD });
	const initdb = join(dirname(POSTGRES), "initdb");
	await run(initdb, ..."-D data -U admin --pwfile=password -A scram-sha-256 -E UTF8 --no-locale --no-sync".split(" "));
	const url = `postgres://admin:${PASSWORD}@127.0.0.1:${port}/postgres`;
	const tls = [`ssl_cert_file=${folder}/cert.pem`, `ssl_key_file=${folder}/key.pem`, "ssl=on"];
	const settings = [
		"listen_addresses=127.0.0.1",
		"unix_socket_directories=",
		"fsync=off",
		"timezone=Europe/Berlin",
		...tls,
	];
	const args = ["-D", "data", "-p", `${port}`, ...settings.flatMap((setting) => ["-c", setting])];
	const { admin, stop } = await serve(POSTGRES, args, "SIGQUIT", async () => {
		const client = new pg.Client(url);
		await client.connect();
		return client;
	});
	return { url, port, folder, admin, stop, sql: async (text) => [await admin.query(text)].flat().at(-1).rows };
}

export async function startMariadb() {
	const setup = `CREATE DATABASE shop; FLUSH PRIVILEGES; GRANT ALL ON *.* TO admin@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';`;
	const { folder, run, serve, port } = await serverFolder({ "setup.sql": setup.replaceAll("; ", ";\n") });
	const common = ["--no-defaults", `--datadir=${folder}/data`, "--skip-name-resolve", "--innodb-log-file-size=16M"];
	await run("mariadb-install-db", ...common, "--skip-test-db", "--innodb-flush-method=nosync");
	const url = `mysql://admin:${PASSWORD}@127.0.0.1:${port}/shop`;
	const files = { socket: "socket", "init-file": "setup.sql", "ssl-cert": "cert.pem", "ssl-key": "key.pem" };
	const args = [
		...common,
		...Object.entries(files).map(([name, file]) => `--${name}=${folder}/${file}`),
		...["--bind-address=127.0.0.1", `--port=${port}`, "--innodb-flush-method=nosync"],
		...["--character-set-server=utf8mb4", "--default-time-zone=+01:00"],
	];
	const { admin, stop } = await serve(MARIADB, args, "SIGKILL", () =>
		mysql.createConnection({ uri: url, multipleStatements: true }),
	);
	return { url, port, folder, admin, stop, sql: async (text) => (await admin.query(text))[0] };
}

/** A SQLite file with the same shape as a server. */
export async function startSqlite() {
	const folder = mkdtempSync(join(tmpdir(), "pylon-database-"));
	const url = join(folder, "shop.db");
	const admin = new Database(url);
	const sql = async (text) => (text.startsWith("SELECT") ? admin.prepare(text).all() : admin.exec(text));
	return { url, folder, admin, sql, stop: async () => admin.close() && rmSync(folder, { recursive: true }) };
}
