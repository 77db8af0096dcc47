import type { Bus } from "./bus.ts";

/** For a tool that answers `plan.selfGuarded`, before each action that changes something. */
export async function refuseInPlanMode(bus: Bus, act: string): Promise<void> {
	if (await bus.ask("plan.readOnly"))
		throw new Error(`Plan mode blocks ${act}. Keep to reading, then call submit_plan.`);
}

/** For text that is about to be stored. What counts as a secret is Guard's to say. */
export async function refuseSecrets(bus: Bus, text: string): Promise<void> {
	const mask = await bus.ask("guard.masker");
	if (mask && mask(text) !== text)
		throw new Error("It holds a secret, so nothing was saved. Word it without the value.");
}
