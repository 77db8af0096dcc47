// The checks of a folder that is not the working tree, such as a worker's copy of it. Nothing is recorded.
import type { FolderRequest, FolderVerdict } from "../shared/contract/verify.ts";
import { digestLog } from "../shared/log-digest.ts";
import type { Check } from "./find/checks.ts";
import { isProse } from "./prose.ts";
import { openRunner } from "./runner.ts";
import type { Verifier } from "./verifier.ts";

const LOG_LENGTH = 3000;

async function choose(
	{ project }: Verifier,
	{ root, tree, changed = [], names = [] }: FolderRequest,
): Promise<Check[]> {
	const list = await project.checks(tree, root);
	const named = list.each.filter(({ name, command }) => names.includes(name) || names.includes(command));
	return named.length > 0 ? named : list.forPaths(changed);
}

export async function verifyFolder(verifier: Verifier, request: FolderRequest): Promise<FolderVerdict> {
	const { place, root, env, signal } = request;
	const changed = request.changed?.filter((path) => !isProse(path));
	if (changed?.length === 0) return { results: [], notRun: "Only prose changed." };
	const checks = await choose(verifier, { ...request, changed });
	if (checks.length === 0) return { results: [], notRun: "The project declares none." };
	const runner = await openRunner(verifier, { ...place, root }, signal);
	if (!runner.allowed) return { results: [], notRun: runner.reason };
	const results: FolderVerdict["results"] = [];
	for (const check of checks) {
		const ran = await runner.run({ ...check, env: { ...check.env, ...env } });
		const failure = ran.allowed
			? ran.problem && [ran.problem, digestLog(ran.log, LOG_LENGTH), ran.note].filter(Boolean).join("\n")
			: `not run\n${ran.reason}`;
		results.push({ name: check.name, failure });
	}
	return { results };
}
