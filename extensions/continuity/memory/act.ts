import { relative, resolve, sep } from "node:path";
import type { Questions } from "../../shared/bus.ts";
import { changedPaths, fileChanges, resolveExistingPath } from "../../shared/file-changes.ts";
import type { Act } from "./matcher.ts";

const SHELLS = ["bash", "powershell", "heartbeat_start"];

type Parsed = ReturnType<Questions["guard.parse"]>;
export type ParseShell = (command: string, cwd: string) => Promise<Parsed | undefined>;

/** Guard has the shell parser. With Guard off, the words between a command's separators have to do. */
function splitWords(command: string, cwd: string): Parsed {
	const calls = command.split(/[\n;&|()]+/).map((part): string[] => part.match(/[^\s"'<>]+/g) ?? []);
	return { calls, paths: calls.flat().map((word) => resolve(cwd, word)) };
}

export async function actOf(
	tool: string,
	input: Record<string, unknown>,
	{ cwd, root, parseShell }: { cwd: string; root: string; parseShell: ParseShell },
): Promise<Act> {
	const { command, path } = input;
	const shell =
		SHELLS.includes(tool) && typeof command === "string"
			? ((await parseShell(command, cwd)) ?? splitWords(command, cwd))
			: undefined;
	const inProject = (paths: string[]) => paths.map((absolute) => relative(root, absolute).replaceAll(sep, "/"));
	const changes = inProject(changedPaths(fileChanges(tool, input, cwd)));
	const named = inProject(shell?.paths ?? (typeof path === "string" ? [resolveExistingPath(path, cwd)] : []));
	return { tool, changes, paths: [...changes, ...named], commands: shell?.calls ?? [] };
}
