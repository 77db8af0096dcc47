import { statSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_DIR_NAME } from "@earendil-works/pi-coding-agent";
import type { ZodType, z } from "zod";
import { trackLatest } from "../branch.ts";
import { type Host, load } from "../capability.ts";
import { projectRoot } from "../paths.ts";
import { storePath } from "../store-path.ts";

export const SESSION_SETTINGS_ENTRY = "pylon.settings";

/** From the farthest to the nearest, which wins. */
export const SCOPES = ["user", "project", "session"] as const;
export type Scope = (typeof SCOPES)[number];

export interface Setting<Value = unknown> {
	about: string;
	/** Takes zod as an argument, so that zod is loaded only when something is set. */
	schema(zod: typeof z): ZodType<Value>;
	default: NoInfer<Value>;
	/** Keeps it from the agent's settings tool. Set it on credentials, programs and commands, and whatever protects the user. */
	protected?: boolean;
	/** Whether a value from the project's file, which anyone may have written, can replace the user's. Default: yes. */
	trustsProject?(value: NoInfer<Value>, usersValue: NoInfer<Value>): boolean;
}

/** Settings by their full key, such as `verify.timeoutSeconds`. */
export type SettingsTable = Record<string, Setting>;
export type Values<Table extends SettingsTable> = { [Key in keyof Table]: Table[Key]["default"] };

export interface Settings<Table extends SettingsTable> {
	/** The values in force now. It never throws: a bad value counts as unset, and Core reports it. */
	get(): Promise<Values<Table>>;
	/** Validates and stores a value, for the user unless `scope` says otherwise. `undefined` unsets it. */
	set(key: keyof Table & string, value: unknown, scope?: Scope): Promise<void>;
}

/** Where settings come from: two files, and the data of the branch's newest settings entry. */
export interface Sources {
	user: string;
	project: string;
	session: unknown;
}

export const setting = <Value>(definition: Setting<Value>): Setting<Value> => definition;

export const defaultsOf = <Table extends SettingsTable>(table: Table): Values<Table> =>
	Object.fromEntries(Object.entries(table).map(([key, definition]) => [key, definition.default])) as Values<Table>;

export function trackSources(host: Host): () => Sources {
	const latestEntry = trackLatest(SESSION_SETTINGS_ENTRY);
	const user = storePath("settings.json");
	const project = join(projectRoot(host.ctx.cwd), CONFIG_DIR_NAME, "pylon.json");
	return () => ({ user, project, session: latestEntry(host.ctx.sessionManager)?.data });
}

/** Changes whenever a source does, and is empty while nothing is set anywhere. */
export function fingerprint({ user, project, session }: Sources): string {
	const stamps = [user, project].map((path) => {
		try {
			const stats = statSync(path, { throwIfNoEntry: false });
			return stats ? `${path}:${stats.ino}:${stats.size}:${stats.ctimeMs}` : "";
		} catch (error) {
			return String(error);
		}
	});
	return stamps.join("") + (JSON.stringify(session) ?? "");
}

/** Call it once the Pi session has started, and keep the result: `get` then costs two `stat` calls. */
export function openSettings<Table extends SettingsTable>(host: Host, table: Table): Settings<Table> {
	const sources = trackSources(host);
	let known: { fingerprint: string; values: unknown } = { fingerprint: "", values: defaultsOf(table) };
	return {
		async get() {
			const now = sources();
			const current = fingerprint(now);
			if (current !== known.fingerprint) {
				known = {
					fingerprint: current,
					values: (await load(() => import("./resolve.ts"))).resolveSettings(table, now).values,
				};
			}
			return known.values as Values<Table>;
		},
		async set(key, value, scope = "user") {
			await (await load(() => import("./write.ts"))).writeSetting(host, table, sources(), { key, value, scope });
		},
	};
}
