// Splits a plain list of commands, so that each can have a sandbox of its own: in `git pull && npm test`, the tests
// must not see the key that Git needs.

import { type CommandNode, type PipelineNode, parse } from "unbash";
import { quote } from "../../shared/shell-quote.ts";
import { type Call, isUnknown, names } from "../commands/call.ts";
import { readCommand } from "../commands/judge.ts";
import { type Place, realPath } from "../paths/place.ts";

/** What makes one command depend on the shell that ran the one before it. */
const STATEFUL =
	names(`: cd pushd popd export local declare typeset readonly unset set shopt source . eval exec exit return
	trap alias read mapfile wait umask ulimit let hash`);
const USES_STATE = /\$\{?([?!_$]|PIPESTATUS|OLDPWD)|\$\(\(|:?=[^{}]*\}|printf -v/;

/** Text for the outer shell, or a command for a sandbox. */
export type Piece = string | { text: string; calls: Call[] };

/** There are no pieces when the parts share state. The outer shell gets only operators and a literal `cd`. */
export function splitCommand(command: string, place: Place): Piece[] | undefined {
	if (USES_STATE.test(command)) return undefined;
	let { cwd } = place;
	const piecesOf = (node: CommandNode, isPiped: boolean): Piece | undefined => {
		if (node.type !== "Command" || node.redirects.some(({ type }) => type === "HereDoc")) return undefined;
		const text = command.slice(node.pos, node.end);
		const { calls, unclear } = readCommand(text, { ...place, cwd });
		const [call] = calls;
		const [folder = ""] = call?.args ?? [];
		if (calls.length === 1 && call?.path === "cd" && call.args.length === 1 && !isPiped && !node.redirects.length) {
			if (isUnknown(folder) || /^-|\ue001/.test(folder) || text.includes("$")) return undefined;
			cwd = realPath(folder, cwd);
			return `cd ${quote(folder)}`;
		}
		return unclear || calls.some(({ program }) => STATEFUL.has(program)) ? undefined : { text, calls };
	};
	const joined = <Node>(
		nodes: readonly Node[],
		operators: readonly string[],
		each: (node: Node) => (Piece | undefined)[],
	) => nodes.flatMap((node, index) => [...(index ? [operators[index - 1]] : []), ...each(node)]);
	const pipeline = (node: PipelineNode) => {
		if (node.type !== "Pipeline") return [piecesOf(node, false)];
		return node.prefixes.length ? [undefined] : joined(node.commands, node.operators, (one) => [piecesOf(one, true)]);
	};
	const pieces = parse(command).commands.flatMap(({ command: node, background }) => {
		if (background) return [undefined];
		return [...(node.type === "AndOr" ? joined(node.commands, node.operators, pipeline) : pipeline(node)), "\n"];
	});
	return pieces.every((piece) => piece !== undefined) ? pieces : undefined;
}
