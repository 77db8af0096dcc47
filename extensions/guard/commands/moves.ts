// To move something into the temp directory and then delete it there is to delete it.
import { basename, join } from "node:path";
import { isWithin } from "../../shared/paths.ts";
import { type Access, reached } from "../paths/rules.ts";
import { type Call, options } from "./call.ts";

/** Each deletion is compared with each move, so only the latest are kept. */
const MAX_MOVES = 50;
const EVERYTHING = /(?<![^/])\ue001\*$/;

/** Returns a function to give each call in turn, which adds the deletion of what earlier calls moved there. */
export function moveTracker(): (call: Call, accesses: Access[]) => Access[] {
	let moves: { from: string; to: string }[] = [];
	return ({ program, args, cwd }, accesses) => {
		if (program === "mv") {
			const paths = options(args)
				.operands.slice(-MAX_MOVES)
				.map((path) => reached(cwd, path));
			const to = paths.pop() ?? "";
			const staying = moves.filter((move) => !paths.some((path) => isWithin(path, move.to)));
			moves = [...staying, ...paths.map((from) => ({ from, to }))].slice(-MAX_MOVES);
		}
		const deleted = moves.length
			? accesses
					.filter(({ kind }) => kind === "wipe" || kind === "delete")
					.map(({ path }) => reached(cwd, path.replace(EVERYTHING, ".")))
			: [];
		// The destination is either its new name, or the folder that it lands in.
		const lost = moves.filter(({ from, to }) => deleted.some((path) => isWithin(join(to, basename(from)), path)));
		return [...accesses, ...lost.map(({ from }): Access => ({ kind: "wipe", path: from }))];
	};
}
