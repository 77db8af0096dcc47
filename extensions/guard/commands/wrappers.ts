// Programs that start other programs.
import { type Call, isUnknown, names, options, programName, type Started, UNKNOWN, upTo } from "./call.ts";
import { oneLinerEffects } from "./one-liners.ts";
import { foundPaths } from "./output.ts";
import { packageScripts } from "./package-scripts.ts";
import { fromPowerShell } from "./powershell.ts";

interface Wrapper {
	/** The program and the subcommands that make it a wrapper. */
	starts: string;
	/** Its flags that take a value. */
	valued?: string;
	/** How many operands of its own come before the command. */
	skip?: number;
	/** The flags whose value is shell code. */
	code?: string;
	/** The flags whose value is the folder to run in. */
	folder?: string;
	/** It joins the command's words and gives them to a shell. */
	joins?: true;
	remote?: true;
}

const CONTAINER_FLAGS = `-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --net
	--mount --platform --entrypoint -l --label -m --memory --cpus --add-host --gpus --index -f --file --profile
	--project-name --project-directory --context -H --host --restart --pull --link -h --hostname --cap-add --device`;
export const SSH_FLAGS = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w";

/** Its command comes only after `--`, or as the value of a flag. */
const ALL = Number.MAX_SAFE_INTEGER;

const WRAPPERS: Wrapper[] = [
	{ starts: "nohup|builtin|setsid|unbuffer|busybox|chronic|caffeinate|torsocks|proxychains|corepack|winpty|valgrind" },
	{ starts: "command|exec", valued: "-a" },
	{ starts: "env|cross-env", valued: "-u --unset", folder: "-C --chdir", code: "-S --split-string" },
	{ starts: "time|nice|ionice|stdbuf|strace|ltrace|xvfb-run", valued: "-f -o -n -c -i -e -s --adjustment" },
	{ starts: "timeout|gtimeout|taskset|chrt", valued: "-s -k --signal --kill-after", skip: 1 },
	{ starts: "flock", valued: "-w -E", skip: 1, code: "-c" },
	{ starts: "sudo|doas|pkexec|run0|gsudo", valued: "-u -g -h -p -C -D -R -T -U --user --group" },
	{ starts: "su|runuser|script", valued: "-u -s", code: "-c --command", skip: 1 },
	{ starts: "watch|entr", valued: "-n --interval", joins: true },
	{ starts: "eval", joins: true },
	{ starts: "tmux (new|new-session|new-window|neww)", valued: "-s -n -t -x -y", folder: "-c", joins: true },
	{ starts: "tmux (send-keys|send)", valued: "-t", joins: true },
	{ starts: "ansible", code: "-a --args", skip: ALL, remote: true },
	{ starts: "screen", valued: "-S" },
	{ starts: "npx|pnpx|bunx|(npm|bun) (exec|x)", valued: "-p --package -w --workspace", code: "-c --call" },
	{ starts: "(pnpm|yarn) (dlx|exec)", valued: "-p --package --filter -F", folder: "-C --dir --cwd" },
	{
		starts: "uvx|uv tool run|(uv|poetry|pipenv|pdm|hatch|rye|pipx|pixi|conda|mamba|micromamba) run",
		valued: "--with --from --python -p --project --extra --group --env-file --package --spec -n --name -e",
		folder: "--directory",
	},
	{ starts: "(bundle|rbenv|pyenv|asdf|composer|stack|opam|fnm) exec|dotnet tool run|go tool" },
	{ starts: "python", valued: "-W -X -c" },
	{ starts: "(doppler|op|infisical|railway|dotenvx|dotenv|devbox|foreman) run|dotenv", valued: "-e -f -c -p --env" },
	{ starts: "(direnv|aws-vault|mise|chamber) (exec|x)|rustup run", skip: 1 },
	{ starts: "nix-shell", valued: "-p", code: "--run --command", skip: ALL },
	{
		starts: "(docker|podman|nerdctl)( compose| container)? (exec|run)|(docker-compose|podman-compose) (exec|run)",
		valued: CONTAINER_FLAGS,
		skip: 1,
		remote: true,
	},
	{ starts: "(kubectl|oc) (exec|run|debug)", valued: "-n --namespace --context -c", skip: ALL, remote: true },
	{ starts: "(lxc|incus|multipass) exec|chroot", skip: 1, remote: true },
	{ starts: "ssh", valued: SSH_FLAGS, skip: 1, joins: true, remote: true },
	{ starts: "sshpass", valued: "-p -f" },
	{ starts: "heroku run|adb shell|wsl", valued: "-a --app -s", joins: true, remote: true },
	{ starts: "(vagrant|fly|flyctl) ssh( console)?", code: "-c -C --command", skip: ALL, remote: true },
	{
		starts: "gcloud compute ssh|doctl compute ssh|eb ssh",
		code: "-c --command --ssh-command",
		skip: ALL,
		remote: true,
	},
	{ starts: "git submodule foreach", joins: true },
];
const PATTERNS = WRAPPERS.map((wrapper) => ({
	...wrapper,
	pattern: new RegExp(`^(${wrapper.starts})$`),
	words: new Set(wrapper.starts.split(/[^\w-]+/)),
}));

export const SHELLS = names("sh bash zsh dash ksh ash fish source .");

function unwrap({ program, args }: Call): Started[] | undefined {
	for (const { pattern, valued = "", code = "", folder = "", skip = 0, joins, remote, words } of PATTERNS) {
		if (!words.has(program)) continue;
		let [name, rest, cwd] = [program, args, [] as string[]];
		const takeFlags = () => {
			const flags = options(rest, `${valued} ${code} ${folder}`, { stopAtOperand: true });
			[rest, cwd] = [flags.operands, [...cwd, ...flags.values(folder)]];
			return flags;
		};
		let flags = takeFlags();
		// Each subcommand may have flags of its own.
		for (let level = 0; level < 2 && (!pattern.test(name) || pattern.test(`${name} ${rest[0]}`)); level++) {
			[name, rest] = [`${name} ${rest[0]}`, rest.slice(1)];
			flags = takeFlags();
		}
		if (!pattern.test(name)) continue;
		if (program === "python" ? !flags.has("-m") : program === "command" && flags.has("-v -V")) return undefined;
		const [script] = (skip ? options(args, code) : flags).values(code);
		if (script && (!remote || skip === ALL)) return [{ script, remote }];
		if (skip && rest.slice(0, skip + 1).includes("--")) rest = rest.slice(rest.indexOf("--") + 1);
		else if (skip) {
			rest = rest.slice(skip);
			takeFlags();
		}
		rest = rest.slice(upTo(rest, /^(?!\w+=)/).length);
		if (rest.length === 0) return undefined;
		return [{ ...(joins ? { script: rest.join(" ") } : { argv: rest }), cwd: cwd[0], remote }];
	}
	return undefined;
}

function fromXargs({ program, args, input }: Call): Started[] {
	const flags = options(args, "-I -n -P -L -d -a -s -E -j --max-args --max-procs --delimiter", { stopAtOperand: true });
	const [command = [], listed] = flags.operands
		.join("\0")
		.split("\0:::\0")
		.map((part) => part.split("\0"));
	const items = listed ?? (input.text ?? UNKNOWN).split(/\s+/).filter(Boolean);
	const slot = flags.values("-I")[0] ?? (program === "parallel" || flags.has("-i --replace") ? "{}" : undefined);
	if (!slot || !command.some((arg) => arg.includes(slot))) return [{ argv: [...command, ...items] }];
	return items.map((item) => ({ argv: command.map((arg) => arg.replaceAll(slot, item)) }));
}

function* fromFind(call: Call): Iterable<Started> {
	const starts = call.program === "find" ? /^-(exec|ok)(dir)?$/ : /^(-x|-X|--exec|--exec-batch)$/;
	const paths = foundPaths(call);
	for (const [index, arg] of call.args.entries()) {
		if (arg !== "-delete" && !starts.test(arg)) continue;
		const argv = arg === "-delete" ? ["rm", "{}"] : upTo(call.args.slice(index + 1), /^[;+]$/);
		if (call.program !== "find" && !argv.includes("{}")) argv.push("{}");
		for (const path of paths) yield { argv: argv.map((word) => word.replaceAll("{}", path)) };
	}
}

/** Where a shell or an interpreter gets its code. With neither, it reads its standard input. */
export function shellSource({ args }: Call): { code?: string; file?: string; args: string[] } {
	const flags = options(args, "-o -O --rcfile", { stopAtOperand: true });
	const [first, ...rest] = flags.operands;
	if (flags.has("-c")) return { code: first, args: rest.slice(1) };
	return flags.has("-s") || first === "-" || first === "/dev/stdin" ? { args: rest } : { file: first, args: rest };
}

/** What a call starts in turn. `written` gives the text of a file that the same command wrote. */
export function startedBy(call: Call, written: (path: string) => string | undefined): Iterable<Started> {
	const { program, args, input } = call;
	const known = (text: string | undefined) => (text?.trim() === UNKNOWN ? undefined : text);
	if (SHELLS.has(program)) {
		if (args[0] === "-n") return [];
		const source = shellSource(call);
		const script = known(source.code ?? (source.file ? written(source.file) : input.text));
		if (script !== undefined) return [{ script, args: source.args }];
		return source.file && !isUnknown(source.file) ? [{ argv: [`./${programName(source.file)}`, ...source.args] }] : [];
	}
	const own = call.path.includes("/") ? known(written(call.path)) : undefined;
	if (own && !/^#!(?!.*sh\b)/.test(own)) return [{ script: own, args }];
	if (program === "cmake" && args[0] === "-E") {
		const [, tool = "", ...rest] = args;
		return [{ argv: tool.startsWith("remove") ? ["rm", "-r", ...rest] : [tool, ...rest] }];
	}
	if (program === "xargs" || program === "parallel") return fromXargs(call);
	if (/^(find|fd|fdfind)$/.test(program)) return fromFind(call);
	if (/^(concurrently|hyperfine)$/.test(program)) {
		return args.filter((arg) => arg.includes(" ")).map((script) => ({ script }));
	}
	if (/^(pwsh|powershell|cmd)$/.test(program)) {
		const start = args.findIndex((arg) => /^(-c(ommand)?|\/+[ck])$/i.test(arg));
		return start < 0 ? [] : [{ script: fromPowerShell(args.slice(start + 1).join(" ")) }];
	}
	if (program === "ssh" && options(args, SSH_FLAGS).operands.length === 1 && known(input.text)) {
		return [{ script: input.text ?? "", remote: true }];
	}
	return unwrap(call) ?? packageScripts(call) ?? oneLinerEffects(call, written);
}
