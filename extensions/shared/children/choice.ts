import type { Host } from "../capability.ts";
import type { Role } from "../contract/children.ts";
import { type ModelChoice, resolveModel } from "../models.ts";
import { MAIN, titleOf } from "./settings.ts";

export function mainChoice({ ctx }: Host): ModelChoice {
	if (!ctx.model) throw new Error("There is no main model. Choose one with /model.");
	return { model: ctx.model, thinking: ctx.thinkingLevel };
}

/** The model that a role's setting names. It throws the fix when that cannot be used. */
export function roleChoice(host: Host, role: Role, name: string | undefined): ModelChoice {
	if (!name) throw new Error(`${titleOf(role)} has no model. Choose one with /${role} select.`);
	return name === MAIN ? mainChoice(host) : resolveModel(host.ctx.modelRegistry, name);
}
