import { digestLog, failingLines } from "../shared/log-digest.ts";
import type { Verification } from "../shared/records/verification.ts";
import { shorten } from "../shared/text.ts";
import type { Check } from "./find/checks.ts";
import type { CheckRecord } from "./ledger.ts";
import { showProgress } from "./progress.ts";
import type { CheckList } from "./project.ts";
import { openRunner } from "./runner.ts";
import type { Verifier } from "./verifier.ts";

export interface Request {
	scope?: "changed" | "project";
	checks?: string[];
	/** Runs the checks even on a tree that they have run on. */
	again?: boolean;
	signal?: AbortSignal;
}

export interface Result extends CheckRecord {
	/** Missing where an earlier result for the same tree was used. */
	ran?: { ms: number; problem?: string };
	/** What a failed check printed, if it ran in this process. */
	log?: string;
}

export interface Verdict {
	state: Verification["state"];
	results: Result[];
	/** Checks that these changes need, and that were not asked for or have failed before. */
	missing: string[];
}

const sameCheck = (one: Pick<Check, "name" | "command">) => (other: Pick<Check, "name" | "command">) =>
	one.name === other.name && one.command === other.command;

function firstFailure(problem: string, log: string): string {
	const lines = log.split("\n");
	const [first] = failingLines(lines);
	const part = first === undefined ? digestLog(log, 400) : lines.slice(first, first + 6).join("\n");
	return shorten(`${problem}\n${part}`.trim(), 500);
}

function named(list: CheckList, inScope: Check[], names: string[]): Check[] {
	const checks = names.flatMap((wanted) => {
		const exact = list.each.filter(({ name, command }) => name === wanted || command === wanted);
		const near = inScope.filter(
			({ name, command }) => name === wanted || name.endsWith(`:${wanted}`) || command === wanted,
		);
		if (near.length + exact.length > 0) return near.length > 0 ? near : exact;
		throw new Error(
			`There is no check "${wanted}". Use: ${shorten(list.each.map(({ name }) => name).join(", "), 600)}`,
		);
	});
	return [...new Map(checks.map((check) => [check.name, check])).values()];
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
async function executeOnOneTree(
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

async function verifyNow(verifier: Verifier, request: Request): Promise<Verdict> {
	const { host, project, ledger } = verifier;
	const signal = AbortSignal.any(request.signal ? [host.signal, request.signal] : [host.signal]);
	const { hash: start } = await project.tree.snapshot();
	const base = verifier.base;
	const list = await project.checks(start);
	if (list.each.length === 0) {
		if (ledger.records.at(-1)?.state !== "no-checks")
			ledger.append({ state: "no-checks", tree: start, base, checks: [] });
		return { state: "no-checks", results: [], missing: [] };
	}

	const [changed, uncommitted] = await Promise.all([
		base && start ? project.changedCode(base, start) : [],
		project.uncommittedCode(),
	]);
	const affected = changed ? list.forPaths([...changed, ...uncommitted]) : list.whole;
	const failing = ledger.records.at(-1)?.checks.filter(({ passed }) => !passed) ?? [];
	const required = [
		...affected,
		...list.each.filter((check) => failing.some(sameCheck(check)) && !affected.some(sameCheck(check))),
	];
	const inScope = request.scope === "project" ? list.whole : required;
	const wanted = request.checks?.length ? named(list, inScope, request.checks) : inScope;

	const onThisTree = (start && !request.again && ledger.resultsOn(start)?.checks) || [];
	// A check that failed for want of a program or a service is asked for by name once that is put right.
	const reusable = onThisTree.filter(
		(record) =>
			list.each.some(sameCheck(record)) &&
			(record.passed || !request.checks?.length || !wanted.some(sameCheck(record))),
	);
	const toRun = wanted.filter((check) => !reusable.some(sameCheck(check)));
	const earlier = list.each.filter((check) => reusable.some(sameCheck(check)));
	const { results, tree, isSteady } = await executeOnOneTree(verifier, { checks: toRun, earlier }, start, signal);
	const known = reusable.filter((record) => !results.some(sameCheck(record)));

	const checks = [
		...known,
		...results.map(({ name, command, passed, failure }) => ({ name, command, passed, failure })),
	];
	const hasPassed = (check: Check) => checks.some((record) => record.passed && sameCheck(check)(record));
	const isListed = (check: Check) => wanted.some(sameCheck(check));
	const missing = list.whole.every(hasPassed) ? [] : required.filter((check) => !hasPassed(check));
	const passState = !isSteady ? "stale" : missing.length > 0 ? "unverified" : "passed";
	const state = checks.every(({ passed }) => passed) ? passState : "failed";
	const last = ledger.records.at(-1);
	if (results.length > 0 || last?.state !== state || last.tree !== tree) ledger.append({ state, tree, base, checks });
	verifier.blindState = state;
	verifier.watch();
	if (results.length > 0) verifier.lastResults = { tree, results };
	const logged = verifier.lastResults?.tree === tree ? verifier.lastResults?.results : [];
	const reused = known
		.filter((record) => !record.passed || wanted.some(sameCheck(record)))
		.map((record) => ({ ...record, log: logged?.find(sameCheck(record))?.log }));
	return {
		state,
		results: [...reused, ...results],
		missing: missing.filter((check) => !isListed(check)).map(({ name }) => name),
	};
}

/** Runs the checks that have not yet run on the files as they are, and records the outcome. */
export async function verify(verifier: Verifier, request: Request): Promise<Verdict> {
	const start = () => verifyNow(verifier, request);
	const turn = Promise.resolve(verifier.running).then(start, start);
	verifier.running = turn;
	try {
		return await turn;
	} finally {
		if (verifier.running === turn) verifier.running = undefined;
	}
}
