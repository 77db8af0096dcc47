// Runs the checks that were chosen, until their results are about one tree.
import { digestLog, failingLines } from "../shared/log-digest.ts";
import { shorten } from "../shared/text.ts";
import type { Check } from "./find/checks.ts";
import type { CheckRecord } from "./ledger.ts";
import { showProgress } from "./progress.ts";
import { openRunner } from "./runner.ts";
import type { Verifier } from "./verifier.ts";

export interface Result extends CheckRecord {
	/** Missing where an earlier result for the same tree was used. */
	ran?: { ms: number; problem?: string };
	/** What a failed check printed, if it ran in this process. */
	log?: string;
}

function firstFailure(problem: string, log: string): string {
	const lines = log.split("\n");
	const [first] = failingLines(lines);
	const part = first === undefined ? digestLog(log, 400) : lines.slice(first, first + 6).join("\n");
	return shorten(`${problem}\n${part}`.trim(), 500);
}

/** Runs checks one after another, with live progress. */
async function execute(verifier: Verifier, checks: Check[], signal: AbortSignal): Promise<Result[]> {
	const { host, run } = verifier;
	if (checks.length === 0) return [];
	function refuse(message: string): never {
		if (run) run.refused = true;
		throw new Error(message);
	}
	const runner = await openRunner(verifier, { asker: "Verify" }, signal);
	if (!runner.allowed) refuse(`The checks were not run. ${runner.reason}`);
	const results: Result[] = [];
	const progress = showProgress(host, checks, results);
	try {
		for (const check of checks) {
			const { name, command } = check;
			const outcome = await runner.run(check, progress.startNext);
			if (!outcome.allowed) refuse(`${command} was not run. ${outcome.reason}`);
			const { problem } = outcome;
			const ran = { ms: progress.elapsed(), problem };
			const log = [outcome.log, outcome.note].filter(Boolean).join("\n");
			const failure = problem && { failure: firstFailure(problem, log), log };
			results.push({ name, command, passed: !problem, ran, ...failure });
		}
		return results;
	} catch (error) {
		if (signal.aborted) refuse("The checks were cancelled.");
		throw error;
	} finally {
		await progress.stop();
	}
}

/**
 * Runs checks until the result is about one tree. When files change meanwhile, the checks run once more: an
 * untracked file that changes both times is their own output, and any other change leaves the result stale.
 * `earlier` are the checks whose results on `start` are being reused, which a change outdates too.
 */
export async function executeOnOneTree(
	verifier: Verifier,
	{ checks, earlier }: { checks: Check[]; earlier: Check[] },
	start: string | undefined,
	signal: AbortSignal,
) {
	const { project } = verifier;
	async function attempt(wanted: Check[], before: string | undefined) {
		const results = await execute(verifier, wanted, signal);
		const { hash: tree } = await project.tree.snapshot();
		const changed = (before && tree && (await project.changedCode(before, tree))) || [];
		return { results, tree, changed: changed.filter((path) => !project.outputs.has(path)) };
	}

	const first = await attempt(checks, start);
	if (first.changed.length === 0) return { ...first, isSteady: true };
	// A failing check often leaves a report behind, which is no reason to run it twice. A fix to a tracked file is.
	const hasFailed = first.results.some(({ passed }) => !passed);
	if (hasFailed && (await project.untracked(first.changed)).length === first.changed.length) {
		return { ...first, isSteady: false };
	}
	const second = await attempt([...earlier, ...checks], first.tree);
	const once = new Set(first.changed);
	for (const path of await project.untracked(second.changed)) if (once.has(path)) project.outputs.add(path);
	return { ...second, isSteady: second.changed.every((path) => project.outputs.has(path)) };
}
