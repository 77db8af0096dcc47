import picomatch from "picomatch";
import { once } from "../../shared/capability.ts";
import type { Note } from "./library.ts";

/** What a tool call does. Paths are relative to the project, with "/". */
export interface Act {
	tool: string;
	/** Every path that it reads, changes or names. */
	paths: string[];
	changes: string[];
	/** The programs that it runs, each with its arguments. */
	commands: string[][];
}

export interface Firing {
	note: Note;
	why: string;
}

interface Rule {
	note: Note;
	/** Text that any match contains. Looking for it first spares nearly every rule its real test. */
	needle: string;
	why(act: Act): string | undefined;
}

/** macOS and Windows ignore these differences in a name, and a committed note should fire for everyone alike. */
const plain = (name: string) => name.normalize().toLowerCase();

const programOf = (path: string) => plain(path).replace(/^.*[/\\]|\.(?:exe|cmd|bat|ps1)$/g, "");

/** As in `.gitignore`, a pattern with no slash inside matches at any depth, and a folder covers its contents. */
function pathRule(note: Note, typed: string, field: "paths" | "changes"): Rule {
	const glob = plain(typed)
		.replace(/\\(?=[\w*.])/g, "/")
		.replace(/\/+$/, "");
	const rooted = glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`;
	const matches = once(() => picomatch([rooted, `${rooted}/**`], { dot: true, nonegate: true, noextglob: true }));
	const literals = rooted.replace(/[{[(].*[}\])]/, "*").split(/[*?/\\]/);
	const needle = literals.reduce((longest, literal) => (literal.length > longest.length ? literal : longest));
	return { note, needle, why: (act) => act[field].find((path) => matches()(plain(path))) };
}

/** The program must be the same, and the other words appear among its arguments in order. */
function commandRule(note: Note, pattern: string): Rule {
	const [program = "", ...words] = pattern.split(/\s+/).filter((word) => word !== "*");
	const runs = ([name = "", ...args]: string[]) =>
		programOf(name) === programOf(program) &&
		args.reduce((found, word) => found + Number(word === words[found]), 0) === words.length;
	return {
		note,
		needle: plain(words.at(-1) ?? programOf(program)),
		why: ({ commands }) => (commands.some(runs) ? pattern : undefined),
	};
}

export function compileMatcher(notes: Note[]): (act: Act) => Firing[] {
	const rules = notes.flatMap((note): Rule[] => [
		...note.paths.map((glob) => pathRule(note, glob, "paths")),
		...note.changes.map((glob) => pathRule(note, glob, "changes")),
		...note.commands.map((pattern) => commandRule(note, pattern)),
		...note.tools.map((name) => ({
			note,
			needle: "",
			why: ({ tool }: Act) => (tool.toLowerCase() === name ? `the ${tool} tool` : undefined),
		})),
	]);
	return (act) => {
		const haystack = plain([...act.paths, ...act.commands.flat()].join("\n"));
		const fired = new Map<Note, Firing>();
		for (const { note, needle, why: test } of rules) {
			const why = haystack.includes(needle) && test(act);
			if (why) fired.set(note, { note, why });
		}
		return [...fired.values()];
	};
}
