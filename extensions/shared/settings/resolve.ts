import { readFileSync, statSync } from "node:fs";
import { parse } from "jsonc-parser";
import { z } from "zod";
import { messageOf } from "../text.ts";
import { type Assignment, FORMAT_VERSION, MAX_BYTES, parseDocument, sameKey } from "./document.ts";
import { defaultsOf, SCOPES, type Scope, type Setting, type SettingsTable, type Sources } from "./settings.ts";

export interface Resolved {
	values: Record<string, unknown>;
	/** The scope that each value comes from. A default has none. */
	origins: Record<string, Scope>;
	/** What was ignored, each naming its file and key. */
	problems: string[];
	/** Keys that no setting in the table has. */
	unknown: { source: string; key: string }[];
}

const SessionSettings = z.object({ version: z.literal(FORMAT_VERSION), values: z.record(z.string(), z.unknown()) });

export const sessionValues = (data: unknown): Record<string, unknown> =>
	SessionSettings.safeParse(data).data?.values ?? {};

/** Validates a value as people type it: `"30"`, `"On"` and `"Compact"` count as what they plainly mean. */
export function parseValue(definition: Setting, typed: unknown): unknown {
	const readings = [typed];
	if (typeof typed === "string") {
		const word = typed.trim().toLowerCase();
		const errors: [] = [];
		const json = parse(typed, errors);
		readings.push(word, ...(errors.length ? [] : [json]));
		if (/^(true|on|yes|false|off|no)$/.test(word)) readings.push(/^(true|on|yes)$/.test(word));
	}
	const results = readings.map((reading) => definition.schema(z).safeParse(reading));
	const accepted = results.find((result) => result.success);
	if (accepted) return accepted.data;
	const [issue] = results.at(-1)?.error?.issues ?? [];
	throw new Error(
		`${issue?.path.length ? `${issue.path.join(".")}: ` : ""}${issue?.message} (got ${JSON.stringify(typed)})`,
	);
}

function readScope(scope: Scope, sources: Sources): Pick<Assignment, "key" | "value">[] {
	if (scope === "session")
		return Object.entries(sessionValues(sources.session)).map(([key, value]) => ({ key, value }));
	const stats = statSync(sources[scope], { throwIfNoEntry: false });
	if (!stats) return [];
	if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error(`it is not a file of ${MAX_BYTES / 1024} KiB or less`);
	return parseDocument(readFileSync(sources[scope]));
}

export function resolveSettings(table: SettingsTable, sources: Sources): Resolved {
	const definitions = Object.entries(table);
	const values = defaultsOf(table);
	const resolved: Resolved = { values, origins: {}, problems: [], unknown: [] };

	for (const scope of SCOPES) {
		const source = scope === "session" ? "This session's settings" : sources[scope];
		const attempt = (what: string, action: () => void) => {
			try {
				action();
			} catch (error) {
				resolved.problems.push(`${what} is ignored: ${messageOf(error)}.`);
			}
		};
		const assign = (spelling: string, typed: unknown) => {
			const [key, definition] = definitions.find(([name]) => sameKey(name, spelling)) ?? [];
			if (!key || !definition) return void resolved.unknown.push({ source, key: spelling });
			const value = parseValue(definition, typed);
			if (scope === "project" && definition.trustsProject?.(value, values[key]) === false) {
				throw new Error("a project's file cannot loosen it; set it for the user");
			}
			values[key] = value;
			resolved.origins[key] = scope;
		};
		attempt(source, () => {
			for (const { key, value } of readScope(scope, sources)) attempt(`${source}: "${key}"`, () => assign(key, value));
		});
	}
	return resolved;
}
