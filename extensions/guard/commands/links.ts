// A symlink that a command makes is not on the disk yet when the command is judged.
import { basename, dirname, isAbsolute } from "node:path";
import { realPath, slashed } from "../paths/place.ts";
import type { Access } from "../paths/rules.ts";
import { type Call, options, UNKNOWN } from "./call.ts";
import { linksOf } from "./files.ts";

const MAX_HOPS = 8;

const from = (cwd: string, path: string) =>
	isAbsolute(path) || path.startsWith(UNKNOWN) ? path : `${slashed(cwd)}/${path}`;
const placeOf = (path: string) => realPath(path, undefined, { followLast: false });

/** The symlinks that a command has made so far. */
export class Links {
	/** Where each leads, by its name and then by its place. The name spares most paths a look at the disk. */
	readonly #targets = new Map<string, Map<string, string>>();

	note(call: Call): void {
		if (call.program !== "ln" || call.remote) return;
		const flags = options(call.args, "-t");
		if (!flags.has("-s --symbolic")) return;
		const { sources, targets } = linksOf(flags, call);
		for (const [index, link] of targets.entries()) {
			const [name, place] = [basename(link), placeOf(this.#follow(from(call.cwd, link), false))];
			const target = from(flags.has("-r --relative") ? call.cwd : dirname(place), sources[index] ?? UNKNOWN);
			this.#targets.set(name, (this.#targets.get(name) ?? new Map()).set(place, target));
		}
	}

	/** The call in the folder that it really runs in. */
	located(call: Call): Call {
		const cwd = this.#follow(slashed(call.cwd), true);
		if (cwd === slashed(call.cwd)) return call;
		return { ...call, cwd: cwd.startsWith(UNKNOWN) ? UNKNOWN : realPath(cwd) };
	}

	/** Adds what these accesses reach through the links. To delete or replace a link itself leaves its target alone. */
	followed({ program, cwd }: Call, accesses: Access[]): Access[] {
		const beyond = accesses.flatMap(({ kind, path }) => {
			const whole = from(cwd, path);
			const reached = this.#follow(whole, kind !== "delete" && kind !== "wipe" && program !== "ln");
			return reached === whole ? [] : { kind, path: reached };
		});
		return [...accesses, ...beyond];
	}

	#follow(path: string, followLast: boolean, hops = 0): string {
		if (this.#targets.size === 0 || path.startsWith(UNKNOWN)) return path;
		for (const { 0: name, index } of path.matchAll(followLast ? /[^/]+/g : /(?<![^/])[^/]+(?=\/)/g)) {
			const end = index + name.length;
			const target = this.#targets.get(name)?.get(placeOf(path.slice(0, end)));
			if (target) return hops < MAX_HOPS ? this.#follow(target + path.slice(end), followLast, hops + 1) : UNKNOWN;
		}
		return path;
	}
}
