import type { Asker, Refusal } from "../shared/contract/guard.ts";
import { shellPathOf } from "../shared/programs.ts";
import type { Check } from "./find/checks.ts";
import { type Outcome, runCheck } from "./run-check.ts";
import type { Verifier } from "./verifier.ts";

/** `note` is what Guard has to say of the run, such as that the sandbox caused the failure. */
type Ran = Outcome & { allowed: true; note?: string };

interface Runner {
	allowed: true;
	/** `onStart` is called once the check may run. It throws when aborted. */
	run(check: Check, onStart?: () => void): Promise<Ran | Refusal>;
}

const lines = (...parts: (string | undefined)[]) => parts.filter(Boolean).join("\n");

/** Runs checks by Guard's leave, in the shell that Pi's own commands get. */
export async function openRunner(
	{ host, project }: Verifier,
	place: Asker,
	signal: AbortSignal,
): Promise<Runner | Refusal> {
	const trust = await host.bus.ask("guard.trust", "run its checks", signal);
	if (trust?.trusted === false) return { allowed: false, reason: trust.reason };
	const { shellCommandPrefix } = host.pi.getSettings();
	const shellPath = shellPathOf(host.pi);
	const seconds = (await project.settings.get())["verify.timeoutSeconds"];
	const mask = (await host.bus.ask("guard.masker")) ?? String;
	return {
		allowed: true,
		async run(check, onStart) {
			const script = lines(check.before, check.command);
			const leave = await host.bus.ask("guard.clear", { ...place, command: script, cwd: check.cwd, signal });
			if (leave?.allowed === false) return leave;
			onStart?.();
			const command = lines(shellCommandPrefix, leave?.command ?? script);
			const outcome = await runCheck({ ...check, command }, { seconds, signal, mask, shellPath }).catch(
				async (error) => {
					// A check that was cut short may still have planted something.
					if (!host.signal.aborted) await leave?.finish("", false);
					throw error;
				},
			);
			return { ...outcome, allowed: true, note: await leave?.finish(outcome.log, Boolean(outcome.problem)) };
		},
	};
}
