import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import { type Api, getSupportedThinkingLevels, type Model } from "@earendil-works/pi-ai";
import type { ModelRegistry } from "@earendil-works/pi-coding-agent";
import type { Host } from "./capability.ts";
import { ask } from "./ui/ask.ts";

export interface ModelChoice {
	model: Model<Api>;
	thinking?: ThinkingLevel;
}

export const modelName = (model: Model<Api>): string => `${model.provider}/${model.id}`;

/** Finds `provider/model[:thinking]` exactly, and throws the fix when it cannot be used: nothing is swapped in. */
export function resolveModel(registry: ModelRegistry, name: string): ModelChoice {
	const find = (wanted: string) => registry.getAll().find((model) => modelName(model) === wanted);
	// A model's id can have a colon of its own, so the whole name is tried first.
	const [, bareName = name, level] = (!find(name) && /^(.+):([a-z]+)$/.exec(name)) || [];
	const model = find(bareName);
	if (!model) throw new Error(`Pi knows no model "${name}". Use provider/model[:thinking]; /model lists them.`);
	if (!registry.hasConfiguredAuth(model)) throw new Error(`${bareName} has no credentials. Add them with /login.`);
	const levels = getSupportedThinkingLevels(model);
	const thinking = levels.find((supported) => supported === level);
	if (level && !thinking) throw new Error(`${bareName} has no thinking level "${level}". Use ${levels.join(", ")}.`);
	return { model, thinking };
}

export const priceOf = ({ cost }: Model<Api>) =>
	cost.input || cost.output ? `$${cost.input} in · $${cost.output} out per million tokens` : "no listed price";

/** Lets the user pick among the models they have credentials for. Returns `provider/model[:thinking]`. */
export async function pickModel(host: Host, title: string, current?: string): Promise<string | undefined> {
	const registry = host.ctx.modelRegistry;
	const items = registry
		.getAvailable()
		.map((model) => ({ id: modelName(model), label: modelName(model), detail: priceOf(model) }));
	if (items.length === 0) throw new Error("No model has credentials. Add them with /login.");
	if (!host.ctx.hasUI) throw new Error("There is nobody to pick a model. Name it as provider/model[:thinking].");
	const name = (await ask(host, { kind: "picker", title, items, initial: current }))?.id;
	const levels = name ? getSupportedThinkingLevels(resolveModel(registry, name).model) : [];
	if (levels.length < 2) return name;
	const level = await ask(host, {
		kind: "picker",
		title: `Thinking level for ${name}`,
		items: levels.map((id) => ({ id, label: id })),
		initial: "medium",
	});
	return level && `${name}:${level.id}`;
}
