import { basename, dirname, join, resolve } from "node:path";
import type { Questions } from "../../shared/bus.ts";
import { changedPaths, fileChanges, resolveExistingPath } from "../../shared/file-changes.ts";
import { canonical, gitPath, isWithin } from "../../shared/paths.ts";
import { commandOf } from "../../shared/summary/calls.ts";
import type { Act } from "./matcher.ts";

type Parsed = ReturnType<Questions["guard.parse"]>;
export type ParseShell = (command: string, cwd: string) => Promise<Parsed | undefined>;

/** Guard has the shell parser. With Guard off, the words between a command's separators have to do. */
function splitWords(command: string, cwd: string): Parsed {
	const calls = command.split(/[\n;&|()]+/).map((part): string[] => part.match(/[^\s"'<>]+/g) ?? []);
	return { calls, paths: calls.flat().map((word) => resolve(cwd, word)) };
}

/** A path may come into the project through a link, as one under /tmp or /var does on macOS. */
const fromRoot = (root: string, path: string): string =>
	isWithin(path, root) ? gitPath(root, path) : gitPath(canonical(root), join(canonical(dirname(path)), basename(path)));

export async function actOf(
	tool: string,
	input: Record<string, unknown>,
	{ cwd, root, parseShell }: { cwd: string; root: string; parseShell: ParseShell },
): Promise<Act> {
	const { path } = input;
	const command = commandOf(tool, input);
	const shell = command ? ((await parseShell(command, cwd)) ?? splitWords(command, cwd)) : undefined;
	const inProject = (paths: string[]) => paths.map((absolute) => fromRoot(root, absolute));
	const changes = inProject(changedPaths(fileChanges(tool, input, cwd)));
	const named = inProject(shell?.paths ?? (typeof path === "string" ? [resolveExistingPath(path, cwd)] : []));
	return { tool, changes, paths: [...changes, ...named], commands: shell?.calls ?? [] };
}
