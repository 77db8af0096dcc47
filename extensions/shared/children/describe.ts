import { type Host, load } from "../capability.ts";
import type { Hub, Member, Role } from "../contract/children.ts";
import type { Description, Health } from "../contract/core.ts";
import { modelName } from "../models.ts";
import { messageOf } from "../text.ts";
import { roleChoice } from "./choice.ts";
import { MAIN, openChildSettings, settingsOf } from "./settings.ts";

export function roleHealth(host: Host, role: Role, name: string | undefined): Health {
	if (!name) return { state: "ok", text: `off: /${role} select or /pylon setup turns it on` };
	try {
		const { model } = roleChoice(host, role, name);
		return { state: "ok", text: name === MAIN ? `the main model, now ${modelName(model)}` : name };
	} catch (error) {
		return { state: "failed", text: messageOf(error), fix: `Choose another with /${role} select.` };
	}
}

export async function describe({ name, about, host, extras }: Member, hub: Hub): Promise<Description> {
	const settings = { ...settingsOf(name), ...(await extras?.())?.settings };
	if (name === "spawn") return { about, settings };
	return {
		about,
		settings,
		health: async () => [roleHealth(host, name, (await openChildSettings(host).get())[`${name}.model`])],
		// Every role offers the same action, and Core keeps one.
		actions: {
			setup: {
				about: "Choose models for Advisor, Scout and Grunt in one step",
				run: async () => (await load(() => import("./setup.ts"))).setUp(host, hub),
			},
		},
	};
}
