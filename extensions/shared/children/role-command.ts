import type { Command } from "../commands.ts";
import type { Hub, Member, Role } from "../contract/children.ts";
import { modelName, pickModel } from "../models.ts";
import { count, formatCost, formatDuration } from "../text.ts";
import { report } from "../ui/show.ts";
import { roleChoice } from "./choice.ts";
import { roleHealth } from "./describe.ts";
import { costOf, countRuns } from "./records.ts";
import { budgetOf, MAIN, openChildSettings, titleOf } from "./settings.ts";

/** `/advisor`, `/scout` or `/grunt`. */
export async function roleCommand({ host, extras }: Member, role: Role, hub: Hub): Promise<Command> {
	const settings = openChildSettings(host);
	const added = await extras?.();
	const key = `${role}.model` as const;

	async function showStatus() {
		const values = await settings.get();
		const entries = host.ctx.sessionManager.getEntries();
		const { state, text } = roleHealth(host, role, values[key]);
		const { seconds, turns, usd } = budgetOf(role, values);
		const rows = [
			{ label: "Model", value: text, tone: state === "ok" ? undefined : ("error" as const) },
			{
				label: "Budget",
				value: `${formatDuration(seconds * 1000)}, ${count(turns, "turn")} and ${formatCost(usd)} a run`,
			},
			{ label: "So far", value: `${count(countRuns(entries, role), "run")}, ${formatCost(costOf(entries, role))}` },
		];
		await report(host, {
			title: titleOf(role),
			blocks: [{ kind: "fields", rows: [...rows, ...((await added?.status()) ?? [])] }],
		});
	}

	async function choose(name: string | undefined) {
		if (name) roleChoice(host, role, name);
		await settings.set(key, name);
		// A choice for this session alone would hide the new one.
		if ((await settings.get())[key] !== name) await settings.set(key, undefined, "session");
		await hub.offer();
		await showStatus();
	}

	const status = { about: "Show the model, the budget, and runs and cost so far", run: showStatus };
	return {
		bare: status,
		actions: {
			status,
			select: {
				about: "Pick the model from a list",
				async run() {
					const current = (await settings.get())[key];
					const name = await pickModel(host, `Choose ${titleOf(role)}'s model`, current);
					if (name) await choose(name);
				},
			},
			set: {
				about: "Name the model",
				usage: "<provider/model[:thinking]>",
				suggest: () => host.ctx.modelRegistry.getAvailable().map(modelName),
				run: choose,
			},
			reset: { about: "Use the main model, whichever that is", run: () => choose(MAIN) },
			disable: { about: "Stop offering it to the main model", run: () => choose(undefined) },
			...added?.actions,
		},
	};
}
