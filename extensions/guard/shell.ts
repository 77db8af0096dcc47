// The way of every shell command: judged, approved, sandboxed, and checked when it has ended.
import type { Clearance, Refusal } from "../shared/contract/guard.ts";
import { hasMask } from "../shared/mask.ts";
import { pacer } from "../shared/pacer.ts";
import { shorten } from "../shared/text.ts";
import { finishCommand, type Receipt } from "./aftermath.ts";
import { INERT, isUnknown, unmarked } from "./commands/call.ts";
import { remoteAddresses } from "./commands/fetchers.ts";
import { namedPaths } from "./commands/files.ts";
import { judge, type Language, type Reading, readCommand } from "./commands/judge.ts";
import { isPlainPowerShell } from "./commands/powershell.ts";
import { firstChange } from "./commands/read-only.ts";
import { type Finding, finding } from "./findings.ts";
import type { Act, Situation } from "./gate.ts";
import type { Guard } from "./guard.ts";
import { absolutePath } from "./paths/place.ts";
import { ASKS_TO_LEAVE } from "./sandbox/failures.ts";
import { startWatch } from "./sandbox/watch.ts";
import { MASK_ADVICE } from "./secrets/masker.ts";

export type ClearedCommand = Exclude<Clearance, Refusal> & {
	receipt: Receipt;
	/** The absolute paths that it names. */
	paths: string[];
	/** The other computers whose text it may print. */
	sources: string[];
};

export function pathsNamed({ calls }: Reading): string[] {
	const paths = calls.flatMap((call) =>
		[...(INERT.has(call.program) ? [] : namedPaths(call)), ...call.writes]
			.filter((path) => !call.remote && !isUnknown(call.cwd + path))
			.map((path) => absolutePath(unmarked(path), call.cwd)),
	);
	return [...new Set(paths)];
}

export async function commandAct(
	guard: Guard,
	text: string,
	{ place }: Situation,
	language?: Language,
): Promise<Act & { reading: Reading }> {
	const pace = pacer();
	const reading = readCommand(text, place, language);
	await pace();
	const findings: Finding[] = [];
	for (const found of judge(reading, place, (address) => guard.secrets.isIn(address))) {
		findings.push(...found);
		await pace();
	}
	return { text, reading, findings };
}

export async function clearCommand(
	guard: Guard,
	command: string,
	situation: Situation,
	{ language = "bash", prefix }: { language?: Language; prefix?: string } = {},
): Promise<ClearedCommand | Refusal> {
	const { place, settings, confined } = situation;
	if (hasMask(command)) return { allowed: false, reason: `Guard refused this: it holds a mask. ${MASK_ADVICE}` };
	const { reading, ...act } = await commandAct(guard, command, situation, language);
	const readOnly = await guard.inPlanMode();
	const sandbox = await guard.sandbox();
	const contained = language === "bash" && settings["guard.sandbox"] && (await sandbox.isUsable());
	const asksToLeave = contained && ASKS_TO_LEAVE.test(command);
	if (readOnly) {
		const isOpaque = language === "powershell" && !isPlainPowerShell(command);
		const unknown = isOpaque ? "PowerShell expressions" : !contained && firstChange(reading);
		const change = asksToLeave ? "one outside the sandbox" : unknown && shorten(unknown, 80);
		const reason = guard.secrets.mask(`Plan mode allows only commands known to be read-only, not ${change}.`);
		if (change) return { allowed: false, reason };
	}
	if (asksToLeave) act.findings.push(finding("unsandboxed", "leave-sandbox"));
	const canLeave = contained && !readOnly && !confined;
	const outcome = await guard.gate.decide({ ...act, canLeave, reviewed: true }, situation);
	if (!outcome.allowed) return outcome;

	const run = await sandbox.prepare({ command, prefix, reading, place, outcome, contained, readOnly, canLeave });
	const mayPlant = outcome.findings.some(({ category }) => /^(extensions|gitInternals|unsandboxed)$/.test(category));
	const receipt: Receipt = {
		command,
		situation,
		run: { hidden: run.hidden, isInside: run.isInside, readOnly, canLeave, home: place.home, agentDir: place.agentDir },
		watch: startWatch(mayPlant || readOnly ? [] : run.unprotected, sandbox.seen),
		approved: mayPlant ? run.unprotected : [],
	};
	return {
		allowed: true,
		command: run.command,
		paths: pathsNamed(reading),
		sources: reading.calls.flatMap(remoteAddresses).map((address) => URL.parse(unmarked(address))?.host ?? "the web"),
		receipt,
		finish: (output, failed) => finishCommand(guard, receipt, output, failed),
	};
}
