// What a call prints, for the few programs where that is known in advance.
import { basename, dirname, join } from "node:path";
import { type Place, slashed } from "../paths/place.ts";
import { type Call, GLOB, isGlob, isUnknown, markGlobs, options, UNKNOWN, upTo } from "./call.ts";

const FILTERS = /^(tee|sort|uniq|head|tail|grep|egrep)$/;

/** The paths that a `find` or `fd` can match, each as a wildcard under its starting point. */
export function foundPaths({ program, args }: Call): string[] {
	if (program !== "find") {
		const own = upTo(args, /^(-x|-X|--exec)/);
		return [`${options(own, "-e -t -d -E --extension --type").operands[1] ?? "."}/${GLOB}*`];
	}
	const rest = args.filter((arg) => !/^-[HLPEXsx]$/.test(arg));
	const roots = upTo(rest, /^[-(!]/);
	const tests = upTo(rest.slice(roots.length), /^-(exec|ok)/);
	// Names narrow the match only if every alternative has one.
	const wanted = tests
		.join("\0")
		.split(/\0-or?\0/)
		.map((branch) => /(?<!(?:!|-not)\0)-i?name\0([^\0]+)/.exec(branch)?.[1]);
	const endings = wanted.every(Boolean) ? wanted.map((name) => `/${markGlobs(name ?? "")}`) : [""];
	return (roots.length ? roots : ["."]).flatMap((root) => endings.map((ending) => `${root}/${GLOB}*${ending}`));
}

function repositoryPath([, flag, path = ""]: string[], { root, gitDirs: [gitDir] }: Place): string | undefined {
	if (flag === "--show-toplevel") return root;
	return gitDir && /^--(absolute-)?git-(dir|common-dir|path)$/.test(flag ?? "") ? join(gitDir, path) : undefined;
}

/** `fileText` gives what the command has written to a file so far. */
export function outputOf(call: Call, place: Place, fileText: (path: string) => string | undefined): string {
	const { program, args, input } = call;
	const [first = UNKNOWN] = options(args).operands;
	switch (program) {
		case "echo":
			return args.slice(upTo(args, /^(?!-[neE]+$)/).length).join(" ");
		case "printf":
			return (args.length > 1 && /^%s(\\[n0])?$/.test(first) ? args.slice(1) : args).join("\n").replaceAll("\\n", "\n");
		case "cat":
			return (args.length === 0 || args[0] === "-" ? input.text : fileText(first)) ?? UNKNOWN;
		case "ls":
			return isGlob(first) ? options(args).operands.join("\n") : UNKNOWN;
		case "pwd":
			return slashed(call.cwd);
		case "mktemp": {
			const flags = options(args, "-p --suffix");
			const [template = "tmp.XXXXXX"] = flags.operands;
			const inTemp = flags.operands.length === 0 || flags.has("-t --tmpdir");
			const folder = flags.values("-p --tmpdir")[0] ?? (inTemp ? place.temps[0] : undefined);
			return folder ? slashed(join(folder, template)) : template;
		}
		case "which":
		case "command":
		case "realpath":
			return first;
		case "dirname":
		case "basename":
			return isUnknown(first) ? UNKNOWN : (program === "dirname" ? dirname : basename)(first);
		case "date":
		case "nproc":
		case "whoami":
		case "uuidgen":
			return program;
		case "find":
		case "fd":
			return foundPaths(call).join("\n");
		case "git":
			return args[0] === "rev-parse" && call.cwd === place.cwd
				? slashed(repositoryPath(args, place) ?? UNKNOWN)
				: UNKNOWN;
		default:
			return FILTERS.test(program) ? (input.text ?? UNKNOWN) : UNKNOWN;
	}
}
