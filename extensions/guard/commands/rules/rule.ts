import { type Category, type Finding, finding } from "../../findings.ts";
import { type Call, isFlag } from "../call.ts";

/** A rule on a program's subcommands and flags. The tests try every rule on its own examples. */
export interface Rule {
	id: string;
	category: Category;
	/** What the command does, where the category does not say it well enough. */
	does?: string;
	/** Regular expressions for the program and its first words, such as `git stash (drop|clear)`. Any may match. */
	starts: string[];
	/** One of its arguments must match this. */
	with?: RegExp;
	/** None of its arguments may match this. */
	without?: RegExp;
	/** It holds only in a container or on another computer. */
	remote?: true;
	stops: string[];
	passes: string[];
}

const MAX_WORDS = 8;
const MAX_WORD = 500;

/** A call's leading words. One that follows a flag may be that flag's value. Quoted text is no word. */
export function wordsOf({ args }: Call): { text: string; flag?: string }[] {
	const words = args.flatMap((text, index) => {
		const before = args[index - 1] ?? "";
		const flag = isFlag(before) && before !== "--" && !before.includes("=") ? before : undefined;
		return isFlag(text) ? [] : { text: /\s/.test(text) || text.length > MAX_WORD ? "…" : text, flag };
	});
	return words.slice(0, MAX_WORDS);
}

/** Each way to read a call as a program and its subcommands, without knowing which of its flags take values. */
function readings(call: Call): string[] {
	const words = wordsOf(call);
	const keepingFrom = (first: number) => words.filter(({ flag }, index) => !flag || index >= first);
	// `npx` is given a package's name, which is often the program's with this ending.
	const program = call.program.replace(/-cli$/, "");
	const spell = (kept: typeof words) => [program, ...kept.map(({ text }) => text)].join(" ");
	return [...new Set([...words.keys(), words.length].map((first) => spell(keepingFrom(first))))];
}

export function ruleMatcher(rules: Rule[]): (call: Call) => Finding[] {
	const compiled = rules.map((rule) => ({ rule, pattern: new RegExp(`^(?:${rule.starts.join("|")})(?: |$)`) }));
	return (call) => {
		const lines = readings(call);
		const has = (pattern: RegExp) => call.args.some((arg) => arg.length <= MAX_WORD && pattern.test(arg));
		return compiled
			.filter(({ rule, pattern }) => (call.remote || !rule.remote) && lines.some((line) => pattern.test(line)))
			.filter(({ rule }) => (!rule.with || has(rule.with)) && !(rule.without && has(rule.without)))
			.map(({ rule }) => finding(rule.category, rule.id, rule.does));
	};
}
