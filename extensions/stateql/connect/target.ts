// From what the model or the user names to the one database that it means.

import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { resolveToolPath } from "../../shared/file-changes.ts";
import { hasMask } from "../../shared/mask.ts";
import { projectRoot } from "../../shared/paths.ts";

export type Tls = "verify" | "no-verify" | "off";

export interface Server {
	engine: "postgres" | "mysql";
	/** A name, an address, or the path of a socket. */
	host: string;
	port: number;
	user: string;
	database?: string;
	tls: Tls;
	/** The file of the certificate authority to trust. */
	ca?: string;
	/** PostgreSQL's start-up options. */
	options?: string;
}

export type Target = Server | { engine: "sqlite"; path: string };

/** What was asked for. It holds no password, so a profile can store it. */
export interface Source {
	target?: string;
	env?: string;
	tls?: Tls;
	readOnly: boolean;
}

export const ENGINE_NAMES = { sqlite: "SQLite", postgres: "PostgreSQL", mysql: "MySQL" };
const SCHEME = /^(?:jdbc:)?(postgres|mysql|mariadb)[\w+]*:\/\//i;
/** What a model writes where it has not seen the password. */
const isPlaceholder = (password: string) => /^\*+$/.test(password) || hasMask(password);

/** A `%` that starts no escape stands for itself. */
const decode = (text: string) => new URLSearchParams(`v=${text.replace(/[+&]/g, encodeURIComponent)}`).get("v") ?? "";

/** Takes the password out of a URL, also one that is pasted with its `@`, `#` or `/` unescaped. */
export function splitPassword(text: string): { rest: string; password?: string } {
	let password: string | undefined;
	const rest = text
		.replace(/(:\/\/[^:/?[]*):(?!\d+(?:\/[^?@]*)?\?)(.*)@/s, (_all, user, secret) => {
			password = secret;
			return `${user}@`;
		})
		.replace(/(?<=^|[?&;\s])(?:password|pwd)=([^&]*)&?/gi, (_all, secret) => {
			password = secret;
			return "";
		});
	return { rest, password: password && !isPlaceholder(password) ? decode(password) : undefined };
}

export const isLocal = ({ host }: Pick<Server, "host">): boolean => /^(\/|localhost$|127(\.\d+){3}$|::1$)/i.test(host);

/** A mode that other clients leave unverified, such as `require`, is verified here. */
function tlsOf(mode: string | undefined, host: string): Tls {
	if (mode === undefined || /^(prefer|allow)/i.test(mode)) return isLocal({ host }) ? "off" : "verify";
	return /^(disabled?|false|0)$/i.test(mode) ? "off" : /^(no|skip)-verify$/i.test(mode) ? "no-verify" : "verify";
}

function serverOf(text: string, engine: Server["engine"], cwd: string, tls?: Tls): Server | undefined {
	const url = URL.parse(text.replace(SCHEME, "db://").replace(/^(db:\/\/[^/]*@)(?=\/)/, "$1localhost"));
	if (!url) return undefined;
	const option = (...names: string[]) => names.map((name) => url.searchParams.get(name)).find(Boolean) ?? undefined;
	const host =
		option("host", "socket", "socketPath", "unix_socket") ??
		(decode(url.hostname).replace(/^\[|\]$/g, "") || "localhost");
	const [ca, schema] = [option("sslrootcert", "ssl-ca", "ssl_ca"), option("schema", "currentSchema", "search_path")];
	const options = [option("options"), schema && `-c search_path=${schema}`].filter(Boolean).join(" ");
	return {
		engine,
		host,
		port: Number(option("port") ?? url.port) || (engine === "postgres" ? 5432 : 3306),
		user: option("user") ?? (decode(url.username) || userInfo().username),
		database: option("dbname") ?? (decode(url.pathname.slice(1)) || undefined),
		tls: tls ?? tlsOf(option("sslmode", "ssl-mode", "sslMode", "ssl", "tls", "sslaccept") ?? ca, host),
		ca: ca && ca !== "system" ? resolveToolPath(ca, cwd) : undefined,
		options: (engine === "postgres" && options) || undefined,
	};
}

export const serverIn = (text: string, cwd: string, tls?: Tls): Server | undefined => {
	const scheme = SCHEME.exec(text)?.[1]?.toLowerCase();
	return scheme ? serverOf(text, scheme === "postgres" ? "postgres" : "mysql", cwd, tls) : undefined;
};

/** The paths that a text may mean: `sqlite:///app.db` is relative to some programs and absolute to others. */
export function spellingsOf(text: string): string[] {
	const path = /^(?:sqlite[\w+]*:(?:\/\/)?|file:(?!\/\/))([^?]*)/i.exec(text)?.[1];
	if (path === undefined) return [text];
	if (/^\/[a-z]:[/\\]/i.test(path)) return [path.slice(1)];
	return /^sqlite.*?:\/\/\/[^/]/i.test(text) ? [path, `.${path}`] : [path];
}

/** By the name that the file system has for it, so that another letter case does not make it another database. */
function fileIn(text: string, cwd: string): string | undefined {
	const files = spellingsOf(text)
		.map((path) => resolveToolPath(path, cwd))
		.filter((path) => existsSync(path) && statSync(path).isFile());
	if (files.length > 1)
		throw new Error("That URL may mean an absolute or a relative path, and both exist. Give the path.");
	return files[0] && realpathSync.native(files[0]);
}

/** The variable's value, and the folder that a path in it starts from. */
function variable(name: string, cwd: string): [string, string] {
	if (!/^[A-Za-z_]\w*$/.test(name)) throw new Error("env takes the name of a variable, such as DATABASE_URL.");
	if (process.env[name]) return [process.env[name], cwd];
	for (const folder of new Set([cwd, projectRoot(cwd)])) {
		const file = join(folder, ".env");
		const values = statSync(file, { throwIfNoEntry: false })?.isFile()
			? parseEnv(new TextDecoder().decode(readFileSync(file)))
			: {};
		const value = values[name]?.replace(/\$\{(\w+)\}/g, (all, inner) => process.env[inner] ?? values[inner] ?? all);
		if (value) return [value, folder];
	}
	throw new Error(`${name} is not set, in Pi's environment or in the project's .env.`);
}

/** No error here repeats a variable's value. */
export function resolveSource({ target = "", env, tls }: Source, cwd: string): { target: Target; password?: string } {
	const [text, folder] = env ? variable(env, cwd) : [target, cwd];
	const { rest, password } = splitPassword(text.trim());
	const server = serverIn(rest, folder, tls);
	if (server) return { target: server, password };
	const path = fileIn(rest, folder);
	if (path) return { target: { engine: "sqlite", path } };
	throw new Error(
		`${env ? `The value of ${env}` : rest} is neither an existing SQLite file nor a valid postgres:// or mysql:// URL.`,
	);
}

export const loginOf = ({ engine, user, host, port }: Server): string =>
	`${engine}://${user}@${host.includes(":") ? `[${host}]` : host}:${port}`;

/** Names the database, and holds no password. */
export const addressOf = (target: Target): string =>
	target.engine === "sqlite" ? target.path : `${loginOf(target)}/${target.database ?? ""}`;
