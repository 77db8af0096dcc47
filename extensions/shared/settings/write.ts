import type { Host } from "../capability.ts";
import { updateFile } from "../storage.ts";
import { messageOf } from "../text.ts";
import { editDocument, FORMAT_VERSION } from "./document.ts";
import { parseValue, resolveSettings, sessionValues } from "./resolve.ts";
import { type Scope, SESSION_SETTINGS_ENTRY, type SettingsTable, type Sources } from "./settings.ts";

interface Change {
	key: string;
	/** `undefined` unsets the key. */
	value: unknown;
	scope: Scope;
}

function validate(table: SettingsTable, sources: Sources, { key, value: typed, scope }: Change): unknown {
	const definition = table[key];
	if (!definition) throw new Error("there is no such setting");
	if (typed === undefined) return undefined;
	const value = parseValue(definition, typed);
	if (scope === "project" && definition.trustsProject) {
		const usersValue = resolveSettings(table, { ...sources, project: "", session: undefined }).values[key];
		if (!definition.trustsProject(value, usersValue)) throw new Error("a project's file cannot loosen it");
	}
	return value;
}

export async function writeSetting(host: Host, table: SettingsTable, sources: Sources, change: Change): Promise<void> {
	const { key, scope } = change;
	try {
		const value = validate(table, sources, change);
		if (scope === "session") {
			const { [key]: _replaced, ...others } = sessionValues(sources.session);
			const values = value === undefined ? others : { ...others, [key]: value };
			host.pi.appendEntry(SESSION_SETTINGS_ENTRY, { version: FORMAT_VERSION, values });
		} else {
			await updateFile(sources[scope], (bytes) => editDocument(bytes, key, value));
		}
	} catch (error) {
		throw new Error(
			`${key} was not changed${scope === "session" ? "" : ` in ${sources[scope]}`}: ${messageOf(error)}.`,
		);
	}
	host.bus.publish("settings.changed", { key });
}
