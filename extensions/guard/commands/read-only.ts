// The commands that are known to change nothing, for plan mode where there is no sandbox.
import { type Call, INERT, isUnknown, names, options, READERS, spell } from "./call.ts";
import { readGitCall } from "./git.ts";
import type { Reading } from "./judge.ts";

const GIT_READS = names(`status log show diff blame grep ls-files ls-tree rev-parse rev-list cat-file describe shortlog
	merge-base show-ref for-each-ref name-rev check-ignore`);
const GIT_LISTS =
	/^((branch|tag|remote)( -[arvl]+| --(list|all|show-current))*|(stash|worktree) list|reflog( -\d+)?|config (--get \S+|--list|-l))$/;
/** Flags with which a reader writes a file or runs a program. */
const ACTS = /^(--(out|pre|compress|open|ext-diff|hostname-bin|pager|set)|-f(print|ls))/;
/** Variables that change which program runs, or what it loads. */
export const STEERS =
	/^(PATH|LD_\w+|DYLD_\w+|BASH_ENV|ENV|NODE_OPTIONS|\w*PAGER|\w*CONFIG_PATH|GIT_(SSH\w*|EXEC_PATH|CONFIG\w*|ASKPASS|EXTERNAL_DIFF))=(?!(cat)?$)/;

function onlyReads(call: Call): boolean {
	const { program, path, args } = call;
	const flags = options(args);
	if (call.writes.some((target) => target !== "/dev/null") || call.remote || path !== program) return false;
	if ([...call.env, ...args].some((arg) => STEERS.test(arg))) return false;
	if (INERT.has(program)) return !(program === "date" && flags.has("-s --set"));
	if (args.some((arg) => ACTS.test(arg) || (isUnknown(arg) && !/^(cat|head|tail|wc|ls|grep)$/.test(program))))
		return false;
	if (program === "git") {
		const git = readGitCall(call);
		const isRead = GIT_READS.has(git.command) || GIT_LISTS.test([git.command, ...git.args].join(" "));
		return isRead && git.config.length === 0 && !flags.has("-O");
	}
	if (program === "sed")
		return args[0] === "-n" && /^[\d,$;p]+$/.test(args[1] ?? "") && !args.slice(2).some((arg) => arg.startsWith("-"));
	if (program === "uniq" || program === "xxd") return flags.operands.length < 2;
	if (/^(sort|tree|less|base64|file)$/.test(program)) return !flags.has("-o -O -C");
	return READERS.has(program) || /^(find|fd|xargs)$/.test(program);
}

/** The first part of a command that is not known to be read-only, if there is one. */
export function firstChange({ calls, unclear }: Reading): string | undefined {
	const call = calls.find((one) => !onlyReads(one));
	return call ? spell(call) : unclear && "this command";
}
