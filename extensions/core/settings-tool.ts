import { createHash } from "node:crypto";
import type { Static } from "typebox";
import { z } from "zod";
import type { Host } from "../shared/capability.ts";
import { refuseInPlanMode } from "../shared/refusals.ts";
import { parseValue, resolveSettings } from "../shared/settings/resolve.ts";
import { fingerprint, openSettings, type SettingsTable, trackSources } from "../shared/settings/settings.ts";
import { count } from "../shared/text.ts";
import { type ToolResult, toolResult } from "../shared/tool-result.ts";
import { confirm } from "../shared/ui/ask.ts";
import { allSettings, roster } from "./roster.ts";
import { spell, UNSET } from "./settings-editor.ts";
import type { SETTINGS_TOOL } from "./tools.ts";

/** All of Guard's settings are out of reach, whatever each one says. */
const reachable = (table: SettingsTable): SettingsTable =>
	Object.fromEntries(
		Object.entries(table).filter(([key, setting]) => !setting.protected && !/^(guard|sandbox|trust)\./.test(key)),
	);

export async function settingsTool(
	host: Host,
	input: Static<typeof SETTINGS_TOOL.parameters>,
	signal?: AbortSignal,
): Promise<ToolResult> {
	const { action, key = "", value, scope = "user" } = input;
	const table = reachable(allSettings(await roster(host.bus)));
	const sources = trackSources(host);
	const revision = () => createHash("sha256").update(fingerprint(sources())).digest("hex").slice(0, 8);
	const line = (name: string, { values, origins } = resolveSettings(table, sources())) =>
		`${name} = ${spell(values[name])} (${origins[name] ?? "default"})`;

	if (action === "list") {
		const resolved = resolveSettings(table, sources());
		const lines = Object.keys(table).map((name) => line(name, resolved));
		return toolResult([`revision ${revision()}`, ...lines].join("\n"), count(lines.length, "setting"));
	}
	const setting = Object.hasOwn(table, key) ? table[key] : undefined;
	if (!setting)
		throw new Error(`"${key}" is not a setting that you can reach. List them; only the user can change the rest.`);
	if (action === "inspect") {
		const { $schema: _dialect, ...schema } = z.toJSONSchema(setting.schema(z), { io: "input", unrepresentable: "any" });
		const lines = [line(key), setting.about, `default ${spell(setting.default)}`, `schema ${JSON.stringify(schema)}`];
		return toolResult([`revision ${revision()}`, ...lines].join("\n"), line(key));
	}

	await refuseInPlanMode(host.bus, "changes to settings");
	if (value === undefined) throw new Error(`Give a value, or "${UNSET}" to unset it.`);
	const next = value === UNSET ? undefined : parseValue(setting, value);
	const checkRevision = () => {
		if (input.revision !== revision())
			throw new Error("The revision is missing or stale. List the settings, then try again.");
	};
	checkRevision();
	const decision = await confirm(
		host,
		{
			asker: "Settings",
			title: "The agent wants to change a setting",
			body: [
				{ kind: "text", tone: "muted", text: setting.about },
				{ kind: "diff", text: `- ${line(key)}\n+ ${key} = ${spell(next)} (${scope})` },
			],
			choices: [{ id: "change", label: "Change it" }],
			guidance: true,
		},
		signal,
	);
	if (!decision.allowed) throw new Error(`${key} was not changed. ${decision.reason}`);
	checkRevision();
	await openSettings(host, table).set(key, next, scope);
	return toolResult(`revision ${revision()}\n${line(key)}`, line(key));
}
