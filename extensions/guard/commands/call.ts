// A command, reduced to the programs it starts. Arguments are plain strings, with two marks from Unicode's private use
// area where the shell would do more than copy text.
import { quote } from "../../shared/shell-quote.ts";

/** Stands for text that is known only when the command runs. The name of its variable, if any, follows it. */
export const UNKNOWN = "\ue000";
/** Precedes each wildcard that the shell will expand. */
export const GLOB = "\ue001";
/** The file that a process substitution becomes. */
export const SUBSTITUTED = "/dev/fd/63";

export const isUnknown = (text: string): boolean => text.includes(UNKNOWN);
export const isGlob = (text: string): boolean => text.includes(GLOB);
export const markGlobs = (text: string): string => text.replace(/(?<!\ue001)[*?[]/g, `${GLOB}$&`);
export const unmarked = (text: string): string => text.replaceAll(GLOB, "").replace(/\ue000\w*/g, "…");

/** What a program gets on its standard input. */
export interface Input {
	text?: string;
	file?: string;
	/** The calls whose output flows into it, the nearest last. */
	from: Call[];
}

export interface Call {
	/** In lower case, without folder, version or `.exe`. */
	program: string;
	/** The program as written. */
	path: string;
	args: string[];
	cwd: string;
	/** The variables set for it alone, as `NAME=value`. */
	env: string[];
	input: Input;
	/** The targets of its output redirections. */
	writes: string[];
	/** The calls whose output is part of its arguments. */
	feeds: Call[];
	/** It runs in a container or on another computer, so its paths are not this computer's. */
	remote: boolean;
	/** It starts other calls, which are listed too. */
	wraps: boolean;
}

/** Something that a call starts: a program with arguments, or shell code. */
export type Started = ({ argv: string[] } | { script: string; args?: string[] }) & { cwd?: string; remote?: boolean };

export const names = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

export const programName = (path: string): string =>
	(path.split(/[\\/]/).at(-1) ?? "")
		.toLowerCase()
		.replace(/\.(exe|cmd|bat)$|(?<=.)@.*$/, "")
		.replace(/^(python|pip|ruby|perl|php)[\d.]+$/, "$1");

export const isFlag = (arg: string): boolean => arg.length > 1 && arg.startsWith("-");

/** The arguments before the first that matches `end`, or all of them. */
export function upTo(args: string[], end: RegExp): string[] {
	const index = args.findIndex((arg) => end.test(arg));
	return index < 0 ? args : args.slice(0, index);
}

export interface Options {
	operands: string[];
	/** Whether any of these flags is there. `-r` is also found in `-rf`. */
	has(flags: string): boolean;
	/** The values given to any of these flags, in every spelling. */
	values(flags: string): string[];
}

/** Reads arguments as `getopt` does. `valued` lists the flags that take a value. */
export function options(args: string[], valued = "", { stopAtOperand = false } = {}): Options {
	const takesValue = names(valued);
	const flags: [name: string, value?: string][] = [];
	let operands: string[] = [];
	for (let index = 0; index < args.length; index++) {
		const arg = args[index] ?? "";
		if (arg === "--" || (stopAtOperand && !isFlag(arg))) {
			operands = operands.concat(args.slice(arg === "--" ? index + 1 : index));
			break;
		}
		const [, name = arg, attached] = /^(--[^=]*)=(.*)$/s.exec(arg) ?? [];
		if (!isFlag(arg)) operands.push(arg);
		else if (takesValue.has(name)) flags.push([name, attached ?? args[++index]]);
		else if (arg.startsWith("--")) flags.push([name, attached]);
		else {
			const letters = arg.slice(1).split("");
			const last = letters.findIndex((letter) => takesValue.has(`-${letter}`));
			for (const letter of new Set(last < 0 ? letters : letters.slice(0, last))) flags.push([`-${letter}`]);
			if (last >= 0) flags.push([`-${letters[last]}`, arg.slice(last + 2) || args[++index]]);
		}
	}
	const named = (wanted: string) => flags.filter(([name]) => ` ${wanted} `.includes(` ${name} `));
	return {
		operands,
		has: (wanted) => named(wanted).length > 0,
		values: (wanted) => named(wanted).flatMap(([, value]) => value ?? []),
	};
}

/** A call as one line that a person can read. */
export const spell = (call: Call): string =>
	[call.path, ...call.args].map((arg) => (/\s/.test(arg) ? quote(unmarked(arg)) : unmarked(arg))).join(" ");

/** Whether a call only says what it would do. */
export function isRehearsal({ program, args }: Call): boolean {
	if (/^(make|just|rake)$/.test(program) && args.includes("-n")) return true;
	if (args.length === 1 && args[0] === "--version") return true;
	// Of Maven's plugins, only the one for releases heeds this. `mvn deploy` deploys all the same.
	const onlyReleases = args.every((arg) => /^(-|release:|clean$)/.test(arg));
	if (/^mvnw?$/.test(program) && onlyReleases && args.some((arg) => /^-DdryRun(=true)?$/.test(arg))) return true;
	const rehearses =
		/^(--?(dry-?_?run|what-?if)(=(true|client|server|all))?|-help|--(help|simulate|noop|preview-only))$/i;
	// What follows `--` is no flag, except to the script that `npm run` hands it to.
	return (program === "npm" && args[0] === "run" ? args : upTo(args, /^--$/)).some((arg) => rehearses.test(arg));
}

/** Programs whose arguments are only ever text or file names, and which change nothing unless redirected. */
export const READERS = names(`cat bat tac head tail less more nl wc grep egrep fgrep rg ag ack cut tr sort uniq comm
	diff cmp column paste join fold fmt rev jq ls tree stat file du df realpath readlink basename dirname strings od xxd
	hexdump base64 md5sum sha1sum sha256sum shasum cksum seq expr`);

/** Built-ins and small programs that open no file. */
export const INERT = names(`echo printf true false : test [ cd pushd popd pwd sleep date which type whereis whoami id
	uname hostname nproc printenv export local declare readonly unset set shift exit return wait read break continue`);
