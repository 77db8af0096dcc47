// The optional planner, executor and compaction-reviewer models.
import type { Host } from "../shared/capability.ts";
import type { Action, Command } from "../shared/commands.ts";
import { modelName, pickModel, resolveModel } from "../shared/models.ts";
import { messageOf } from "../shared/text.ts";
import { report } from "../shared/ui/show.ts";
import { openContinuitySettings } from "./settings.ts";

const ROLES = {
	planner: { about: "Set the model for plan mode", unset: "the current model" },
	executor: { about: "Set the model that carries out a plan", unset: "the current model" },
	reviewer: { about: "Set the model that adds quotations to a compaction", unset: "none" },
};
type Role = keyof typeof ROLES;

export async function examineRoles(host: Host): Promise<{ role: Role; name?: string; problem?: string }[]> {
	const values = await openContinuitySettings(host).get();
	return (Object.keys(ROLES) as Role[]).map((role) => {
		const name = values[`continuity.${role}Model`];
		try {
			if (name) resolveModel(host.ctx.modelRegistry, name);
			return { role, name };
		} catch (error) {
			return { role, name, problem: messageOf(error) };
		}
	});
}

export function continuityCommand(host: Host): Command {
	const settings = openContinuitySettings(host);

	async function showStatus() {
		const rows = (await examineRoles(host)).map(({ role, name, problem }) => ({
			label: role,
			value: problem ?? name ?? ROLES[role].unset,
			tone: problem ? ("error" as const) : undefined,
		}));
		await report(host, { title: "Continuity's models", blocks: [{ kind: "fields", rows }] });
	}

	const setter = (role: Role): Action => ({
		about: ROLES[role].about,
		usage: "[provider/model[:thinking]|reset]",
		suggest: () => ["reset", ...host.ctx.modelRegistry.getAvailable().map(modelName)],
		async run(typed, ctx) {
			const name = typed || (await pickModel(host, `Choose the ${role}`));
			if (!name) return;
			if (name !== "reset") resolveModel(ctx.modelRegistry, name);
			await settings.set(`continuity.${role}Model`, name === "reset" ? undefined : name);
			await showStatus();
		},
	});

	const status = { about: "Show the models", run: showStatus };
	return {
		bare: status,
		actions: { status, planner: setter("planner"), executor: setter("executor"), reviewer: setter("reviewer") },
	};
}
