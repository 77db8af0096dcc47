import type { Host } from "../../shared/capability.ts";
import { modelName, resolveModel } from "../../shared/models.ts";
import type { PlanState } from "../../shared/records/plan.ts";
import { messageOf } from "../../shared/text.ts";
import { openContinuitySettings } from "../settings.ts";

type Role = "planner" | "executor" | undefined;

export interface Roles {
	/** Switches to the role's model, or with none set back to the user's own. Throws rather than use another. */
	cast(role: Role, state: PlanState): Promise<PlanState>;
	/** Whether a change of model is this module's doing. */
	isCasting(): boolean;
}

export function openRoles(host: Host): Roles {
	const settings = openContinuitySettings(host);
	let casting = false;

	async function use(name: string) {
		const { model, thinking } = resolveModel(host.ctx.modelRegistry, name);
		casting = true;
		const accepted = await host.pi.setModel(model).finally(() => {
			casting = false;
		});
		if (!accepted) throw new Error(`${name} has no credentials. Add them with /login.`);
		if (thinking) host.pi.setThinkingLevel(thinking);
	}

	return {
		isCasting: () => casting,
		async cast(role, state) {
			const wanted = role && (await settings.get())[`continuity.${role}Model`];
			const { model, thinkingLevel } = host.ctx;
			const own = state.formerModel ?? (model && `${modelName(model)}:${thinkingLevel ?? "off"}`);
			const next = wanted ?? state.formerModel;
			try {
				if (next) await use(next);
			} catch (error) {
				const fix = wanted ? `Or change it with /continuity ${role}.` : "Or pick another with /model.";
				throw new Error(`The ${wanted ? role : "former"} model is unavailable. ${messageOf(error)} ${fix}`);
			}
			return { ...state, formerModel: wanted ? own : undefined };
		},
	};
}
