// Which paths a call reads, writes and deletes.
import { basename } from "node:path";
import { absolutePath, entryAt, realPath } from "../paths/place.ts";
import type { Access } from "../paths/rules.ts";
import { type Call, INERT, isFlag, isRehearsal, names, type Options, options, READERS } from "./call.ts";

type Effect = (flags: Options, call: Call) => Access[];

const each = (kind: Access["kind"], paths: (string | undefined)[]): Access[] =>
	paths.flatMap((path) => (path && path !== "-" ? { kind, path } : []));

export const isRemotePath = (path: string): boolean => /^(?:[\w.\ue000-]+@)?[\w.\ue000-]{2,}:/.test(path);

/** The files that land at the destination of a copy, a move or a link. */
export function destinations(flags: Options, { cwd }: Call): { sources: string[]; targets: string[] } {
	const [folder] = flags.values("-t --target-directory");
	const sources = folder ? flags.operands : flags.operands.slice(0, -1);
	const target = folder ?? (sources.length ? flags.operands.at(-1) : undefined);
	if (!target || isRemotePath(target)) return { sources, targets: [] };
	const isFolder = folder || target.endsWith("/") || entryAt(realPath(target, cwd)) === "folder";
	return { sources, targets: isFolder ? sources.map((source) => `${target}/${basename(source)}`) : [target] };
}

/** What `ln` makes, and to what. With one operand, it makes a link of the same name in its folder. */
export function linksOf(flags: Options, call: Call): ReturnType<typeof destinations> {
	const { operands } = flags;
	if (flags.has("-t")) return destinations(flags, call);
	if (operands.length === 1) return { sources: operands, targets: operands.map((path) => basename(path)) };
	const [source = "", link = ""] = operands;
	const replacesLink = flags.has("-n -h -T") && entryAt(absolutePath(link, call.cwd)) === "link";
	return replacesLink ? { sources: [source], targets: [link] } : destinations(flags, call);
}

const copies: Effect = (flags, call) => {
	const { sources, targets } = destinations(flags, call);
	return [...each("scan", sources), ...each("write", targets)];
};

const editsInPlace =
	(scriptFlags: string): Effect =>
	(flags) => {
		// BSD's `sed -i ''` has an empty operand before the script.
		const files = flags.operands.filter(Boolean).slice(flags.has(scriptFlags) ? 0 : 1);
		return flags.has("-i --in-place --inplace") ? each("write", files) : [];
	};

const packs = ([archive, ...paths]: string[], moves: boolean): Access[] => [
	...each("write", [archive]),
	...each(moves ? "wipe" : "scan", paths),
];

const writesOperands: Effect = (flags) => each("write", flags.operands);
const writesValues =
	(valued: string): Effect =>
	(flags) =>
		each("write", flags.values(valued));

export const SCP_FLAGS = "-i -P -o -F -J";
export const RSYNC_FLAGS = "-e --rsh --exclude --include --exclude-from --filter -f --files-from --chmod";

/** By program: the flags that take a value, and what it does with its paths. */
const EFFECTS: [programs: string, valued: string, effect: Effect][] = [
	["rm grm unlink", "", (flags) => each(flags.has("-r -R --recursive") ? "wipe" : "delete", flags.operands)],
	["rimraf del-cli premove trash trash-put srm wipe", "", (flags) => each("wipe", flags.operands)],
	["shred truncate", "-n -s -r --size", (flags) => each("delete", flags.operands)],
	["tee touch mkdir rmdir mkfifo sponge dos2unix vi vim nvim nano ed ex", "-m -d -t -r -c", writesOperands],
	["venv virtualenv", "-p --python --prompt", writesOperands],
	["gzip gunzip bzip2 xz", "", (flags) => (flags.has("-c -l -t --stdout") ? [] : each("write", flags.operands))],
	["chmod chown chgrp chattr", "", (flags) => each("write", flags.operands.slice(flags.has("-x -w") ? 0 : 1))],
	["cp ditto", "-t --target-directory", copies],
	["scp", SCP_FLAGS, copies],
	["install", "-t -m -o -g", (flags, call) => (flags.has("-d") ? writesOperands : copies)(flags, call)],
	["ln", "-t", (flags, call) => each("write", destinations(flags, call).targets)],
	[
		"mv",
		"-t --target-directory",
		(flags, call) => {
			const fate = flags.operands.at(-1) === "/dev/null" ? "wipe" : "write";
			return [...copies(flags, call), ...each(fate, destinations(flags, call).sources)];
		},
	],
	[
		"rsync",
		RSYNC_FLAGS,
		(flags, call) => {
			if (flags.has("-n --list-only")) return [];
			const mirrored = call.args.some((arg) => arg.startsWith("--del")) ? flags.operands.slice(-1) : [];
			const moved = flags.has("--remove-source-files") ? flags.operands.slice(0, -1) : [];
			return [...copies(flags, call), ...each("wipe", [...mirrored, ...moved])];
		},
	],
	["sed gsed", "-e -f --expression --file", editsInPlace("-e -f --expression --file")],
	["perl ruby", "-e -E", editsInPlace("-e -E")],
	["yq", "", (flags) => (flags.has("-i --inplace") ? each("write", flags.operands.slice(-1)) : [])],
	["awk gawk", "-i -v -F", (flags) => (flags.has("-i") ? each("write", flags.operands.slice(1)) : [])],
	["sd", "", (flags) => each("write", flags.operands.slice(2))],
	["dd", "", (_, { args }) => each("write", [args.find((arg) => arg.startsWith("of="))?.slice(3)])],
	["patch", "-p -i -d -o", (flags) => each("write", [flags.operands[0], ...flags.values("-d -o")])],
	["unzip", "-d", (flags) => each("write", flags.has("-l -p -t") ? [] : [flags.values("-d")[0] ?? "."])],
	["zip", "-x", (flags) => packs(flags.operands, flags.has("-m --move"))],
	[
		"7z 7za 7zz",
		"",
		({ operands: [action, ...paths] }, { args }) =>
			action === "a" ? packs(paths, args.includes("-sdel")) : each("read", paths),
	],
	[
		"tar bsdtar",
		"",
		(_, { args: [first = "", ...rest] }) => {
			const flags = options([first.replace(/^(?!-)/, "-"), ...rest], "-f -C --file --directory --exclude");
			const [folder = "."] = flags.values("-C --directory");
			if (flags.has("-x --extract")) return each("write", flags.has("-O") ? [] : [folder]);
			if (!flags.has("-c -r --create")) return [];
			const packed = flags.operands.map((path) => (path.startsWith("/") ? path : `${folder}/${path}`));
			return [
				...each("write", flags.values("-f --file")),
				...each(flags.has("--remove-files") ? "wipe" : "scan", packed),
			];
		},
	],
	["curl", "-o -H -d -X -u -A -w -F -T --output --output-dir", writesValues("-o --output --output-dir")],
	[
		"wget",
		"-O -P -o --output-document --directory-prefix",
		writesValues("-O -P -o --output-document --directory-prefix"),
	],
	["sort", "-o -k -t", writesValues("-o --output")],
	["pg_dump pg_dumpall mysqldump", "-f --file --result-file", writesValues("-f --file --result-file")],
	["openssl", "-out -keyout", writesValues("-out -keyout")],
	["ssh-keygen", "-f -t -N -C -b", (flags) => (flags.has("-l -y -F") ? [] : each("write", flags.values("-f")))],
	[
		"grep egrep rg ag ack",
		"-e -f -A -B -C -m -g -t --include --exclude --glob",
		(flags, { program }) => {
			const recursive = !program.endsWith("grep") || flags.has("-r -R --recursive");
			return each(recursive ? "scan" : "read", flags.operands.slice(flags.has("-e -f") ? 0 : 1));
		},
	],
];
const BY_PROGRAM = new Map(EFFECTS.flatMap((entry) => entry[0].split(" ").map((name) => [name, entry] as const)));

/** Programs that look at a path without showing what is in it, or whose first operand is a pattern. */
const BLIND = names(`ls tree stat file du wc find fd realpath readlink basename dirname chmod chown mkdir touch rm git
	grep egrep rg ag ack`);
const OUTPUT_FLAGS = /^(-o|--out(put)?(-?(dir|file|path))?|--dest(ination)?|--target(-dir)?)$/i;
const INSTALL_FLAGS = /^(--root|--prefix|prefix)$/i;

export const handlesFiles = (program: string): boolean => BY_PROGRAM.has(program);

/** Any argument may name a file, also after `=`, `@` or a colon that is a mount's and not a drive's. */
export function namedPaths(call: Call): string[] {
	const short = call.args.filter((arg) => arg.length < 1024 && !arg.includes("://") && !arg.includes("\n"));
	const named = short.flatMap((arg) => arg.replace(/^[^=/]*=[@<]?|^@/, "").split(/(?<!^[a-z]):(?=\/)/i));
	return [...new Set([...named, call.input.file ?? ""])].filter((path) => path && !isFlag(path));
}

/** The paths given to a flag such as `--output`, which most programs spell alike. */
function outputPaths({ program, args, wraps }: Call): string[] {
	if (wraps || READERS.has(program) || /^(find|aws)$/.test(program)) return [];
	const installs = args.includes("install") && !args.some((arg) => arg.startsWith("DESTDIR="));
	return args.flatMap((arg, index) => {
		const [flag = "", attached] = arg.split("=");
		const value = attached ?? args[index + 1] ?? "";
		// A bare word is more often a format, as in `-o json`.
		return (OUTPUT_FLAGS.test(flag) || (installs && INSTALL_FLAGS.test(flag))) && /[./]/.test(value) ? value : [];
	});
}

export function accessesOf(call: Call): Access[] {
	const { program, args, wraps } = call;
	const redirected = [...each("write", call.writes), ...each("read", [call.input.file])];
	if (INERT.has(program)) return redirected;
	const [, valued, effect] = BY_PROGRAM.get(program) ?? [];
	const own = isRehearsal(call) ? [] : (effect?.(options(args, valued), call) ?? each("write", outputPaths(call)));
	const known = new Set(own.map(({ path }) => path));
	// A wrapper's arguments are judged as those of the call it starts.
	const opensArguments = !BLIND.has(program) && (!wraps || /^(docker|podman|source|\.)$/.test(program));
	const others = opensArguments ? namedPaths(call).filter((path) => !known.has(path)) : [];
	return [...redirected, ...own, ...each("read", others)];
}
