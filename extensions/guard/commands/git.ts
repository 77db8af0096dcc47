import { basename, dirname } from "node:path";
import { type Excuse, type Finding, finding } from "../findings.ts";
import { absolutePath, entryAt, isDisposable, type Place, realPath } from "../paths/place.ts";
import { type Access, pathFindings, reached } from "../paths/rules.ts";
import { type Call, isUnknown, type Options, options } from "./call.ts";

/** Configuration that makes Git run a program, or read more configuration. */
const RUNS_PROGRAM =
	/^(core\.(hookspath|fsmonitor|sshcommand|editor|pager|askpass|gitproxy|alternaterefscommand|worktree)|(sequence\.editor|diff\.external|interactive\.difffilter|init\.templatedir)|(include|includeif|filter|pager|hook|protocol|difftool|mergetool|uploadpack|sendemail)\..*|.*\.(helper|program|command|cmd|textconv|driver|uploadpack|receivepack|vcs|defaultkeycommand))$/i;

export const runsProgram = (key: string, value: string): boolean =>
	RUNS_PROGRAM.test(key) || /^(!|ext::)/.test(value) || (/^alias\./i.test(key) && value.startsWith("-"));

export interface GitCall {
	command: string;
	args: string[];
	cwd: string;
	/** Its `-c` settings, as `key=value`. */
	config: string[];
}

export function readGitCall({ args, cwd }: Call): GitCall {
	const global = options(args, "-C -c --git-dir --work-tree --namespace", { stopAtOperand: true });
	const [name = "", ...given] = global.operands;
	const alias = global.values("-c").find((pair) => pair.startsWith(`alias.${name}=`) && !pair.includes("=!"));
	const [command = "", ...rest] = [...(alias?.replace(/^.*?=/, "").split(" ") ?? [name]), ...given];
	const folder = global.values("-C --work-tree").reduce(reached, cwd);
	return { command, args: rest, cwd: folder, config: global.values("-c") };
}

const discards = (rule: string, does: string, unless?: Excuse): Finding[] => [
	{ ...finding("gitDiscard", rule, does), unless },
];

function overwrites(rule: string, cwd: string, paths: string[], unstagedOnly = false): Finding[] {
	// A name that is not there yet may be made by the same command, so then the whole tree counts.
	const named = paths.every((path) => entryAt(absolutePath(path, cwd))) ? paths : [];
	return discards(rule, "discards uncommitted changes", { kind: "noChanges", cwd, paths: named, unstagedOnly });
}

const movesBranch = (cwd: string, branch: string, target = "HEAD"): Finding[] =>
	discards("git-restart-branch", `drops commits of ${branch}`, { kind: "noCommitsLost", cwd, branch, target });

/** `checkout -B` and `switch -C` start a branch afresh, even one that exists. */
const restarts = (flags: Options, cwd: string): Finding[] =>
	flags.values("-B -C --force-create").flatMap((branch) => movesBranch(cwd, branch, flags.operands[0]));

/** The files that a call replaces with their own committed text, as `git show HEAD:a > a` does. */
const shownOver = ({ args, writes }: Call): string[] =>
	writes.filter((path) => args.some((arg) => arg.endsWith(`:${path.replace(/^\.\//, "")}`)));

function checkoutFindings(flags: Options, { args, cwd }: GitCall): Finding[] {
	if (flags.has("-f --force --discard-changes")) return overwrites("git-checkout", cwd, []);
	if (flags.has("-b -B -c -C --orphan --ours --theirs")) return restarts(flags, cwd);
	// `lib/a.js` is a path if `lib` is there, and otherwise a branch such as `update/next.js`.
	const looksLikePath = (arg: string) =>
		entryAt(absolutePath(/\.[a-z]{2,5}$/.test(arg) ? dirname(arg) : arg, cwd)) || /\ue001|\*|^:\//.test(arg);
	const [first = "", ...others] = flags.operands;
	const dashes = args.indexOf("--");
	const paths = dashes >= 0 ? args.slice(dashes + 1) : looksLikePath(first) ? flags.operands : others;
	const restores = (first !== "" && paths.length > 0) || flags.has("-p --patch");
	return restores ? overwrites("git-checkout", cwd, paths, paths.length === flags.operands.length) : [];
}

function configFindings(flags: Options): Finding[] {
	const [key = "", value] = flags.operands.filter((word, index) => index > 0 || !/^(set|unset)$/.test(word));
	const changes =
		value !== undefined || flags.has("--unset --unset-all --remove-section") || flags.operands[0] === "unset";
	if (!changes || key === "get" || flags.has("--get --get-all --get-regexp")) return [];
	if (runsProgram(key, value ?? ""))
		return [finding("extensions", "git-config", `sets ${key}, which makes Git run a program`)];
	const isGlobal = flags.has("--global --system");
	return isGlobal ? [finding("outsideWrite", "git-config", "changes Git's settings for every project")] : [];
}

const VALUED: Record<string, string | undefined> = {
	checkout: "-b -B --orphan",
	switch: "-c -C --force-create",
	restore: "-s --source",
	clean: "-e --exclude",
	config: "-f --file --type",
	clone: "-b --branch --depth -o -c --filter --reference",
	worktree: "-b -B",
	stash: "-m --message",
};

function commandFindings(git: GitCall, place: Place): Finding[] {
	const { command, args, cwd } = git;
	const flags = options(args, Object.hasOwn(VALUED, command) ? VALUED[command] : "");
	const [action = "", second] = flags.operands;
	const forced = flags.has("-f --force");
	const history = (does: string) => discards(`git-${command}`, does);
	const touches = (kind: Access["kind"], paths: string[]) =>
		paths.flatMap((path) => pathFindings({ kind, path }, cwd, place, "git"));
	switch (command) {
		case "reset": {
			if (!flags.has("--hard --merge --keep")) return [];
			const changes = flags.has("--keep") ? [] : overwrites("git-reset", cwd, []);
			const lost = discards("git-reset", "drops commits", { kind: "noCommitsLost", cwd, target: action });
			return [...changes, ...(action && action !== "HEAD" ? lost : [])];
		}
		case "checkout":
			return checkoutFindings(flags, git);
		case "switch":
		case "checkout-index":
		case "read-tree":
			return forced || flags.has("--discard-changes --reset")
				? overwrites(`git-${command}`, cwd, [])
				: restarts(flags, cwd);
		case "restore": {
			const staged = flags.has("-S --staged");
			if ((staged && !flags.has("-W --worktree")) || flags.has("--ours --theirs")) return [];
			return overwrites("git-restore", cwd, flags.operands, !staged && !flags.has("-s --source"));
		}
		case "clean": {
			const paths = flags.operands.every((path) => entryAt(absolutePath(path, cwd))) ? flags.operands : [];
			const reach = ["-d", "-x", "-X"].filter((flag) => flags.has(flag));
			const excluded = flags.values("-e --exclude").map((pattern) => `--exclude=${pattern}`);
			const unless: Excuse = { kind: "nothingToClean", cwd, args: [...reach, ...excluded, "--", ...paths] };
			return flags.has("-n") ? [] : discards("git-clean", "deletes untracked files", unless);
		}
		case "rm":
			if (flags.has("-n --cached")) return [];
			return touches(flags.has("-r") ? "wipe" : "delete", forced || flags.has("-r") ? flags.operands : []);
		case "stash":
			return /^(drop|clear)$/.test(action) ? history("drops stashed work") : [];
		case "branch":
			if (flags.has("-M -C")) return movesBranch(cwd, second ?? action, second && action);
			return flags.has("-D") || (forced && action) ? history("drops a branch, merged or not") : [];
		case "tag":
		case "update-ref":
			if (flags.has("-d --delete --stdin")) return history("drops a reference");
			return action.startsWith("refs/heads/") ? movesBranch(cwd, action.replace("refs/heads/", ""), second) : [];
		case "reflog":
			return /^(expire|delete|drop)$/.test(action) ? history("drops the record of lost commits") : [];
		case "gc":
		case "prune":
			return command === "prune" || flags.has("--prune") ? history("deletes lost commits for good") : [];
		case "filter-branch":
		case "filter-repo":
			return flags.has("--analyze") ? [] : history("rewrites the repository's history");
		case "submodule":
			return forced && action !== "add" ? history("discards a submodule's uncommitted changes") : [];
		case "worktree":
			if (action === "remove" && forced && !isDisposable(realPath(second ?? "", cwd), place)) {
				return history("deletes a worktree with its uncommitted work");
			}
			return action === "add" && second ? touches("write", [second]) : [];
		case "clone":
			return touches("write", [second ?? basename(action, ".git")]);
		case "init":
			return touches("write", [action || "."]);
		case "config":
			return configFindings(flags);
		case "credential":
			return action === "fill" ? [finding("secretRead", "git-credential")] : [];
		default:
			return [];
	}
}

/** A diff of the working tree that is applied in reverse discards it. So does a commit that is unpacked over it. */
export function pipedUndoFindings({ program, args, input }: Call, cwd: string): Finding[] {
	const isFedBy = (command: string) => input.from.some((one) => one.args.includes(command));
	const { has } = options(args);
	const unpacksHere = /^-?\w*x/.test(args[0] ?? "") && !has("-C --directory");
	const undoes = program === "tar" ? unpacksHere && isFedBy("archive") : has("-R --reverse") && isFedBy("diff");
	return undoes ? overwrites("git-apply", cwd, []) : [];
}

export function gitFindings(call: Call, place: Place): Finding[] {
	const git = readGitCall(call);
	const { command, args, cwd } = git;
	const isPush = /^(push|send-pack|send-email)$/.test(command);
	if (isPush || (/^(subtree|lfs|svn)$/.test(command) && args.some((arg) => /^(push|dcommit)$/.test(arg)))) {
		if (options(args, "-o").has("-n")) return [];
		const forced = args.some((arg) => /^(-[a-z]*[fd]|--(force|delete|mirror|prune)|[+:].)/.test(arg));
		const lost = forced ? discards("git-force-push", "overwrites or drops history on a remote") : [];
		return [finding("publish", "git-push", "pushes to a remote"), ...lost];
	}
	if (isDisposable(cwd, place) && !/^(config|credential|clone|init)$/.test(command)) return [];
	const found = command === "apply" ? pipedUndoFindings(call, cwd) : commandFindings(git, place);
	if (shownOver(call).length) found.push(...overwrites(`git-${command}`, cwd, shownOver(call)));
	// Nothing here can say what a repository elsewhere holds.
	return call.remote || isUnknown(cwd) ? found.map((one) => ({ ...one, unless: undefined })) : found;
}
