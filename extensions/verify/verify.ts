import type { Verification } from "../shared/records/verification.ts";
import { shorten } from "../shared/text.ts";
import { executeOnOneTree, type Result } from "./execute.ts";
import type { Check } from "./find/checks.ts";
import type { CheckList } from "./project.ts";
import type { Verifier } from "./verifier.ts";

export interface Request {
	scope?: "changed" | "project";
	checks?: string[];
	/** Runs the checks even on a tree that they have run on. */
	again?: boolean;
	signal?: AbortSignal;
}

export interface Verdict {
	state: Verification["state"];
	results: Result[];
	/** Checks that these changes need, and that were not asked for or have failed before. */
	missing: string[];
}

const sameCheck = (one: Pick<Check, "name" | "command">) => (other: Pick<Check, "name" | "command">) =>
	one.name === other.name && one.command === other.command;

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

/** The checks of what has changed between two trees or is uncommitted, and those that failed last time. */
async function requiredChecks(
	{ project, ledger }: Verifier,
	list: CheckList,
	base?: string,
	start?: string,
): Promise<Check[]> {
	const [changed, uncommitted] = await Promise.all([
		base && start ? project.changedCode(base, start) : [],
		project.uncommittedCode(),
	]);
	const affected = changed ? list.forPaths([...changed, ...uncommitted]) : list.whole;
	const failing = ledger.records.at(-1)?.checks.filter(({ passed }) => !passed) ?? [];
	return [
		...affected,
		...list.each.filter((check) => failing.some(sameCheck(check)) && !affected.some(sameCheck(check))),
	];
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

	const required = await requiredChecks(verifier, list, base, start);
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
