import { basename, dirname } from "node:path";
import type { Host } from "../shared/capability.ts";
import type { Action, Command } from "../shared/commands.ts";
import { report } from "../shared/ui/show.ts";
import type { Report } from "../shared/ui/views.ts";
import { changelog, releases } from "./changelog.ts";
import { doctor } from "./doctor.ts";
import { allSettings, type Member, manifest, roster } from "./roster.ts";
import { settingsAction } from "./settings-editor.ts";

function overview(host: Host, members: Member[]): Report {
	const commands = host.pi.getCommands();
	const rows = members.map(({ name, title, description }) => {
		const own = commands.filter(({ sourceInfo }) => basename(dirname(sourceInfo.path)) === name);
		const parts = [description?.about ?? "Off in pi config", own.map((command) => `/${command.name}`).join(" ")];
		return { label: title, value: parts.filter(Boolean).join(" · ") };
	});
	return {
		title: `Pylon ${manifest().version}`,
		blocks: [
			{ kind: "fields", rows },
			{ kind: "text", tone: "muted", text: "Add help to any command to list its forms, as in /pylon help." },
		],
	};
}

export async function pylonCommand(host: Host): Promise<Command> {
	const members = await roster(host.bus);
	const contributed: Record<string, Action> = Object.assign(
		{},
		...members.map(({ description }) => description?.actions),
	);
	return {
		bare: { about: "Show what Pylon can do", run: () => report(host, overview(host, members)) },
		actions: {
			doctor: {
				about: "Check versions, models, programs and stores",
				run: async () => report(host, await doctor(members)),
			},
			settings: settingsAction(host, allSettings(members)),
			...contributed,
			changelog: {
				about: "Show what a release changed",
				usage: "[version|--list]",
				suggest: () => ["--list", ...releases().map(({ version }) => version)],
				run: (wanted) => report(host, changelog(wanted)),
			},
		},
	};
}
