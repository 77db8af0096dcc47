import { type ExecFileException, execFile } from "node:child_process";
import { resolve, sep } from "node:path";
import { promisify } from "node:util";
import { takeTurns } from "./capability.ts";
import { pause } from "./pacer.ts";

const run = promisify(execFile);
const inTurn = takeTurns();

/** Git for Windows knows this name, and not the one that Node has for it there. */
export const NOWHERE = "/dev/null";

export interface GitOptions {
	input?: string | Uint8Array;
	signal?: AbortSignal;
	/** Exit codes other than 0 that are an answer, such as 1 from `check-ignore`. */
	accept?: number[];
	config?: Record<string, string>;
	/** Takes `cwd` as the top of the repository, and looks no higher if its `.git` is broken. */
	here?: boolean;
	/** A repository that Pylon made. Git then reads none of the user's configuration. */
	store?: { gitDir: string; workTree?: string; index?: string };
}

/** Git ran and refused, or with no `exitCode` did not run to its end. */
export class GitError extends Error {
	override readonly name = "GitError";
	readonly exitCode: number | undefined;

	/** Each extension has its own copy of this class, and they share objects that throw it. */
	static override [Symbol.hasInstance](error: unknown): boolean {
		return error instanceof Error && error.name === "GitError";
	}

	constructor(message: string, exitCode: number | undefined) {
		super(message);
		this.exitCode = exitCode;
	}
}

type Config = [key: string, value: string][];

const INERT: Config = [
	["core.hooksPath", NOWHERE],
	["core.fsmonitor", ""],
	["core.quotePath", "false"],
	["core.longpaths", "true"],
	["log.showSignature", "false"],
	["commit.gpgSign", "false"],
	["gc.auto", "0"],
	["maintenance.auto", "false"],
	["submodule.recurse", "false"],
	["status.submoduleSummary", "false"],
	// `git diff` would otherwise lock the index to refresh it, whatever GIT_OPTIONAL_LOCKS says.
	["diff.autoRefreshIndex", "false"],
];

// A submodule has filters of its own, so Git must not look at the files inside one.
const NO_SUBMODULES = "--ignore-submodules=dirty";
const PLAIN_DIFF = ["--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short", NO_SUBMODULES];
const FLAGS: Record<string, string[]> = {
	status: [NO_SUBMODULES],
	blame: ["--no-textconv"],
	...Object.fromEntries(["diff", "diff-files", "diff-index", "log", "show"].map((name) => [name, PLAIN_DIFF])),
};

const NEVER_FILTERS = /^(rev-parse|rev-list|for-each-ref|symbolic-ref|ls-tree|check-ignore|config|merge-base|version)$/;
const mayFilter = ([command = "", ...rest]: string[]) =>
	command === "ls-files" ? rest.some((word) => /^(-\w*m|--m|--eol)/.test(word)) : !NEVER_FILTERS.test(command);

/** Git has no switch for filters and named hooks, so each one that the configuration defines is blanked. */
async function blankedPrograms(cwd: string, { signal, here }: GitOptions): Promise<Config> {
	const pattern = String.raw`^(filter\..*\.(clean|smudge|process|required)|merge\..*\.driver|hook\..*\.event)$`;
	const keys = await git(cwd, ["config", "-z", "--name-only", "--get-regexp", pattern], { signal, here, accept: [1] });
	// An empty merge driver would report success.
	return splitNul(keys).map((key) => [key, key.endsWith(".driver") ? "false" : ""]);
}

function environment(config: Config, { store, here }: GitOptions): NodeJS.ProcessEnv {
	// Pi may have been started by a hook or an alias, whose variables point Git at another repository.
	const inherited = Object.entries(process.env).filter(
		([name]) => !name.startsWith("GIT_") || /^GIT_(EXEC_PATH|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/.test(name),
	);
	const settings = config.map(([, value], index) => [`PYLON_GIT_${index}`, value]);
	return {
		...Object.fromEntries([...inherited, ...settings]),
		GIT_OPTIONAL_LOCKS: "0",
		// A partial clone fetches what it lacks, through whatever program its configuration names.
		GIT_ALLOW_PROTOCOL: "",
		LC_ALL: "C",
		...(here && { GIT_DIR: ".git", GIT_WORK_TREE: "." }),
		...(store && {
			GIT_DIR: store.gitDir,
			GIT_WORK_TREE: store.workTree,
			GIT_INDEX_FILE: store.index,
			GIT_CONFIG_GLOBAL: NOWHERE,
			GIT_CONFIG_NOSYSTEM: "1",
		}),
	};
}

/**
 * Runs Git, with `args` starting at the subcommand. It runs none of the repository's hooks, filters, diff programs
 * or file monitors, reaches no remote, and takes no optional lock. For what is uncommitted, use `status`: with no
 * refresh of the index, `diff --name-only` also lists files that were only touched.
 */
export async function gitBytes(cwd: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
	const { input, signal, accept = [], store } = options;
	const [command = "", ...rest] = args;
	const blanked = !store && mayFilter(args) ? await blankedPrograms(cwd, options) : [];
	const config = [...Object.entries(options.config ?? {}), ...INERT, ...blanked];
	// Unlike `-c`, this takes a key with "=" in it. It needs Git 2.31.
	const overrides = config.map(([key], index) => `--config-env=${key}=PYLON_GIT_${index}`);
	// Starting a process holds the event loop for 5 to 15 ms, so each start has a round of the loop to itself.
	await inTurn(pause);
	const running = run("git", ["-C", resolve(cwd), ...overrides, command, ...(FLAGS[command] ?? []), ...rest], {
		// Started in the project, Windows or a relative PATH entry would take a program there named git.
		cwd: sep,
		env: environment(config, options),
		encoding: "buffer",
		maxBuffer: 512 * 1024 * 1024,
		windowsHide: true,
		signal,
	});
	// If Git ends before it has read everything, its exit code tells.
	running.child.stdin?.on("error", () => undefined).end(input);
	try {
		return (await running).stdout;
	} catch (error) {
		signal?.throwIfAborted();
		const { code, stdout, stderr, message } = error as ExecFileException & { stdout: Buffer; stderr: Buffer };
		const exitCode = typeof code === "number" ? code : undefined;
		if (accept.includes(exitCode ?? -1)) return stdout;
		throw new GitError(`git ${command} failed: ${stderr.toString().trim() || message}`, exitCode);
	}
}

/** Like `gitBytes`, as text without the final line feed. */
export const git = async (cwd: string, args: string[], options?: GitOptions): Promise<string> =>
	(await gitBytes(cwd, args, options)).toString().replace(/\n$/, "");

/** The records of output that was asked for with `-z`. */
export const splitNul = (output: string): string[] => output.split("\0").slice(0, -1);
