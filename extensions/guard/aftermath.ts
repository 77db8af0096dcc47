// What happens when a command has ended: the code that it planted is asked about, and its failure is explained.
import { finding } from "./findings.ts";
import type { Situation } from "./gate.ts";
import type { Guard } from "./guard.ts";
import { explainFailure, type Run } from "./sandbox/failures.ts";
import { remember, settle, type Watch } from "./sandbox/watch.ts";

/** What Guard knew when a command began. It is plain data, so that the Guard after a reload can go on from it. */
export interface Receipt {
	command: string;
	situation: Situation;
	run: Run;
	watch: Watch;
	/** The paths where it was allowed to put code. */
	approved: string[];
}

/** Returns what the model should be told. */
export async function finishCommand(
	guard: Guard,
	{ command, situation, run, watch, approved }: Receipt,
	output: string,
	failed: boolean,
): Promise<string | undefined> {
	const { seen } = await guard.sandbox();
	remember(approved, seen);
	const undone = await settle(watch, seen, situation.place, async (text, diff) => {
		const findings = [
			finding("extensions", "planted-code", `ran while ${text} changed, and code there runs unconfined`),
		];
		const show = () => [{ kind: "code", text: command } as const, { kind: "diff", text: diff } as const];
		return (await guard.gate.decide({ text, findings, show, done: true }, situation)).allowed;
	});
	return [undone, explainFailure(output, failed, run)].filter(Boolean).join("\n") || undefined;
}
