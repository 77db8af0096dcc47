// The checks of a folder that is not the working tree, such as a worker's copy of it. Nothing is recorded.
import type { FolderRequest, FolderVerdict } from "../shared/contract/verify.ts";
import { digestLog } from "../shared/log-digest.ts";
import { type Check, ProjectChecks } from "./find/checks.ts";
import { isProse } from "./prose.ts";
import { runCheck } from "./run-check.ts";
import type { Verifier } from "./verifier.ts";

const LOG_LENGTH = 3000;

async function choose({ project }: Verifier, { root, tree, changed, names = [] }: FolderRequest): Promise<Check[]> {
	const own = (await project.settings.get())["verify.checks"]?.map((command) => ({
		name: command,
		command,
		cwd: root,
	}));
	const found = new ProjectChecks(root, tree && !own ? (await project.tree.store.entries(tree)).keys() : []);
	const named = (own ?? found.each).filter(({ name, command }) => names.includes(name) || names.includes(command));
	return named.length > 0 ? named : (own ?? found.forPaths(changed ?? []));
}

export async function verifyFolder(verifier: Verifier, request: FolderRequest): Promise<FolderVerdict> {
	const { host, project } = verifier;
	const { place, root, env, signal } = request;
	const changed = request.changed?.filter((path) => !isProse(path));
	if (changed?.length === 0) return { results: [], notRun: "Only prose changed." };
	const checks = await choose(verifier, { ...request, changed });
	if (checks.length === 0) return { results: [], notRun: "The project declares none." };
	const trust = await host.bus.ask("guard.trust", "run its checks", signal);
	if (trust?.trusted === false) return { results: [], notRun: trust.reason };
	const seconds = (await project.settings.get())["verify.timeoutSeconds"];
	const mask = (await host.bus.ask("guard.masker")) ?? String;
	const options = { seconds, signal, mask, shellPath: host.pi.getSettings().shellPath };
	const results: FolderVerdict["results"] = [];
	for (const check of checks) {
		const leave = await host.bus.ask("guard.clear", { ...place, root, command: check.command, cwd: check.cwd, signal });
		if (leave?.allowed === false) {
			results.push({ name: check.name, failure: `not run\n${leave.reason}` });
			continue;
		}
		const command = leave?.command ?? check.command;
		const { problem, log } = await runCheck({ ...check, command, env: { ...check.env, ...env } }, options).catch(
			async (error) => {
				if (!host.signal.aborted) await leave?.finish("", false);
				throw error;
			},
		);
		const note = await leave?.finish(log, Boolean(problem));
		const failure = problem && [problem, digestLog(log, LOG_LENGTH), note].filter(Boolean).join("\n");
		results.push({ name: check.name, failure });
	}
	return { results };
}
