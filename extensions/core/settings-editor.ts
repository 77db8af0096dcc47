import { z } from "zod";
import type { Host } from "../shared/capability.ts";
import type { Action } from "../shared/commands.ts";
import { sameKey } from "../shared/settings/document.ts";
import { resolveSettings } from "../shared/settings/resolve.ts";
import {
	openSettings,
	SCOPES,
	type Scope,
	type Setting,
	type SettingsTable,
	trackSources,
} from "../shared/settings/settings.ts";
import { ask } from "../shared/ui/ask.ts";
import { report } from "../shared/ui/show.ts";
import { didYouMean } from "./settings-check.ts";

export const UNSET = "default";

export const spell = (value: unknown) =>
	typeof value === "string" ? value || '""' : (JSON.stringify(value) ?? "not set");

/** The values of a setting that has only a few. */
function optionsOf(definition: Setting): string[] {
	const schema = definition.schema(z);
	if (schema instanceof z.ZodBoolean) return ["true", "false"];
	return schema instanceof z.ZodEnum ? schema.options.map(String) : [];
}

export function settingsAction(host: Host, table: SettingsTable): Action {
	const sources = trackSources(host);
	const settings = openSettings(host, table);
	const keys = Object.keys(table);

	function current() {
		const { values, origins } = resolveSettings(table, sources());
		return Object.entries(table).map(([key, definition]) => ({
			key,
			definition,
			value: spell(values[key]),
			origin: origins[key] ?? "default",
		}));
	}
	type Row = ReturnType<typeof current>[number];

	function find(typed: string): Row {
		const row = current().find(({ key }) => sameKey(key, typed));
		if (!row) throw new Error(`"${typed}" is not a setting.${didYouMean(typed, keys)} /pylon settings lists them.`);
		return row;
	}

	async function store(key: string, typed: string, scope: Scope) {
		await settings.set(key, typed.toLowerCase() === UNSET ? undefined : typed, scope);
		const { value, origin } = find(key);
		const isShadowed = SCOPES.indexOf(origin as Scope) > SCOPES.indexOf(scope);
		const title = isShadowed
			? `Saved for the ${scope}, but the ${origin} scope keeps ${key} at ${value}.`
			: `${key} = ${value} (${origin})`;
		await report(host, { title, tone: isShadowed ? "warning" : undefined });
	}

	async function edit({ key, definition, value }: Row) {
		const options = optionsOf(definition);
		const items = [...options, UNSET].map((id) => ({ id, label: id }));
		const hint = `${definition.about}. "${UNSET}" unsets it.`;
		const reply = await ask(
			host,
			options.length
				? { kind: "picker", title: key, items, initial: value }
				: { kind: "input", title: key, hint, initial: value === spell(undefined) ? "" : value },
		);
		const typed = reply?.id ?? reply?.text;
		if (!typed) return;
		const places = { ...sources(), session: "this conversation only" };
		const scopes = SCOPES.map((id) => ({ id, label: id, detail: places[id] }));
		const scope = (await ask(host, { kind: "picker", title: `Save ${key} for`, items: scopes }))?.id;
		if (scope) await store(key, typed, scope as Scope);
	}

	function list(rows: Row[]) {
		const items = rows.map(({ key, value, origin, definition }) => ({
			text: `${key} = ${value}`,
			note: `(${origin})`,
			detail: definition.about,
		}));
		return report(host, { title: "Settings", blocks: [{ kind: "list", items }] });
	}

	async function browse() {
		const items = current().map(({ key, value, origin }) => ({ id: key, label: key, detail: `${value} (${origin})` }));
		const preview = async (key: string) => [{ kind: "text" as const, text: table[key]?.about ?? "" }];
		const key = (await ask(host, { kind: "picker", title: "Settings", items, preview }))?.id;
		if (key) await edit(find(key));
	}

	return {
		about: `Browse or set; the value "${UNSET}" unsets`,
		usage: "[--list | key [value] [--project|--session]]",
		suggest: () => [
			...keys,
			"--list",
			...Object.entries(table).flatMap(([key, definition]) =>
				optionsOf(definition).map((option) => `${key} ${option}`),
			),
		],
		run(argument, ctx) {
			const flag = /(?:^|\s)--(user|project|session)(?=\s|$)/i;
			const scope = (flag.exec(argument)?.[1]?.toLowerCase() ?? "user") as Scope;
			const [, key = "", value] = /^([^\s=]*)\s*=?\s*(.*)$/s.exec(argument.replace(flag, "").trim()) ?? [];
			if (!key && ctx.hasUI) return browse();
			if (!key || key === "--list") return list(current());
			return value ? store(find(key).key, value, scope) : list([find(key)]);
		},
	};
}
