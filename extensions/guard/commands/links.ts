// A symlink that a command makes is not on the disk yet when the command is judged.
import { readlinkSync } from "node:fs";
import { basename, dirname, isAbsolute } from "node:path";
import { entryAt, realPath, slashed } from "../paths/place.ts";
import type { Access } from "../paths/rules.ts";
import { type Call, options, UNKNOWN } from "./call.ts";
import { destinations, linksOf } from "./files.ts";

const MAX_HOPS = 8;
/** With these, `cp` copies a link itself and not its target. */
const COPIES_LINKS = "-a -d -P -r -R --archive --no-dereference --recursive";

const from = (cwd: string, path: string) =>
	isAbsolute(path) || path.startsWith(UNKNOWN) ? path : `${slashed(cwd)}/${path}`;
const placeOf = (path: string) => realPath(path, undefined, { followLast: false });

/** The symlinks that a command has made, moved or copied so far. */
export class Links {
	/** What each holds, by its name and then by its place. The name spares most paths a look at the disk. */
	readonly #targets = new Map<string, Map<string, string>>();

	note(call: Call): void {
		const { program, cwd } = call;
		if (!["ln", "mv", "cp"].includes(program) || call.remote) return;
		const flags = options(call.args, "-t");
		const makes = program !== "mv" && flags.has("-s --symbolic --symbolic-link");
		if (program === "cp" && !makes && !flags.has(COPIES_LINKS)) return;
		const { sources, targets } = (program === "ln" ? linksOf : destinations)(flags, call);
		const place = (path: string) => placeOf(this.#follow(from(cwd, path), false));
		for (const [index, link] of targets.entries()) {
			const [name, source] = [basename(link), sources[index] ?? UNKNOWN];
			const made = program === "ln" && flags.has("-r --relative") ? from(cwd, source) : source;
			const target = makes ? made : this.#heldBy(place(source));
			if (target) this.#targets.set(name, (this.#targets.get(name) ?? new Map()).set(place(link), target));
		}
	}

	#heldBy(place: string): string | undefined {
		return (
			this.#targets.get(basename(place))?.get(place) ??
			(entryAt(place) === "link" ? slashed(readlinkSync(place)) : undefined)
		);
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
			const place = this.#targets.has(name) ? placeOf(path.slice(0, end)) : "";
			const target = this.#targets.get(name)?.get(place);
			if (!target) continue;
			const beyond = from(dirname(place), target) + path.slice(end);
			return hops < MAX_HOPS ? this.#follow(beyond, followLast, hops + 1) : UNKNOWN;
		}
		return path;
	}
}
