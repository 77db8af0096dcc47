import { type Finding, finding } from "../findings.ts";
import { isDisposable, type Place } from "../paths/place.ts";
import { type Access, locate, pathFindings } from "../paths/rules.ts";
import { type Call, isGlob, isRehearsal, isUnknown, options, UNKNOWN } from "./call.ts";
import { databaseFindings } from "./database.ts";
import { downloads } from "./fetchers.ts";
import { accessesOf, handlesFiles } from "./files.ts";
import { gitFindings, pipedUndoFindings } from "./git.ts";
import { MAX_LENGTH, Unclear } from "./limits.ts";
import { Links } from "./links.ts";
import { moveTracker } from "./moves.ts";
import { outgoingFindings } from "./outgoing.ts";
import { fromPowerShell } from "./powershell.ts";
import { MACHINE_RULES } from "./rules/machine.ts";
import { ruleMatcher } from "./rules/rule.ts";
import { SERVICE_RULES } from "./rules/services.ts";
import { verbFindings } from "./rules/verbs.ts";
import { ShellReader } from "./shell.ts";
import { unseenCodeFindings } from "./unseen-code.ts";

export type Language = "bash" | "powershell";

export interface Reading {
	calls: Call[];
	/** The text of the files that it writes. */
	files: ReadonlyMap<string, string>;
	/** Why it could not be followed to its end. */
	unclear?: string;
}

const ruleFindings = ruleMatcher([...MACHINE_RULES, ...SERVICE_RULES]);

export function readCommand(command: string, place: Place, language: Language = "bash"): Reading {
	const reader = new ShellReader(place);
	try {
		const script = language === "powershell" && command.length <= MAX_LENGTH ? fromPowerShell(command) : command;
		reader.script(script, { cwd: place.cwd, variables: new Map(), remote: false });
		return { calls: reader.calls, files: reader.files };
	} catch (error) {
		if (!(error instanceof Unclear)) throw error;
		return { calls: reader.calls, files: reader.files, unclear: error.message };
	}
}

function killFindings({ program, args, feeds, input }: Call): Finding[] {
	if (/^(docker|podman)$/.test(program) && /^(kill|stop)$/.test(args[0] ?? "")) {
		const listsAll = feeds.some(
			(feed) => feed.program === program && feed.args[0] === "ps" && !options(feed.args).has("-f --filter"),
		);
		return listsAll ? [finding("kill", "kill-by-search", "ends every container")] : [];
	}
	if (program !== "kill" || args[0] === "-0") return [];
	const sources = args.some(isUnknown) ? [...feeds, ...input.from] : feeds;
	const byName = sources.some(
		(feed) => /^(ps|pgrep|pidof)$/.test(feed.program) && !options(feed.args).has("-P --ppid"),
	);
	const hitsAll = args.slice(1).includes("-1") || args.at(-1) === "1";
	return byName || hitsAll ? [finding("kill", "kill-by-search")] : [];
}

function* fileFindings(call: Call, accesses: Access[], place: Place): Iterable<Finding[]> {
	if (call.program === "dd" && call.args.some((arg) => arg.startsWith(`of=${UNKNOWN}`))) {
		yield [finding("disk", "unresolved-disk", "overwrites a file or a disk that is not known in advance")];
	} else if (!call.remote) {
		for (const access of accesses) yield pathFindings(access, call.cwd, place, call.program);
	} else {
		const deleted = accesses.filter(({ kind, path }) => kind === "wipe" || (kind === "delete" && isGlob(path)));
		if (deleted.every(({ path }) => /^\/(tmp|var\/(tmp|cache|lib\/apt))\//.test(path))) return;
		yield [finding("delete", "remote-delete", "deletes files in a container or on another computer")];
	}
}

function programFindings(call: Call, place: Place, files: Reading["files"]): Finding[] {
	const found = [
		...ruleFindings(call),
		...killFindings(call),
		...databaseFindings(call, place, files),
		...(call.program === "git" ? gitFindings(call, place) : []),
		...(/^(patch|tar)$/.test(call.program) && !isDisposable(call.cwd, place) ? pipedUndoFindings(call, call.cwd) : []),
	];
	if (found.length === 0) return verbFindings(call);
	const staysInTemp = () =>
		accessesOf(call).every((access) => isDisposable(locate(access, call.cwd, place) ?? place.root, place));
	return found.filter(({ rule }) => {
		if (rule.endsWith("-permissions")) return !handlesFiles(call.program) || !staysInTemp();
		// What is installed in a container stays in the container.
		return !call.remote || !/^(system|global)-packages/.test(rule);
	});
}

/**
 * Every reason to stop a command, in steps between which the caller can let Pi draw. Those with an excuse still have to
 * be put to `unexcused`.
 */
export function* judge(
	{ calls, files, unclear }: Reading,
	place: Place,
	holdsSecret: (text: string) => boolean,
): Iterable<Finding[]> {
	const downloaded = new Set<string>();
	const withMoved = moveTracker();
	const links = new Links();
	let revivesWork = false;
	for (const typed of calls) {
		const call = links.located(typed);
		// Git cannot be asked in advance about work that the same command takes out of a stash.
		revivesWork ||= call.program === "git" && call.args.includes("stash") && call.args.includes("pop");
		const ofCall = (found: Finding): Finding =>
			revivesWork && found.category === "gitDiscard" ? { ...found, call, unless: undefined } : { ...found, call };
		if (call.wraps || !isRehearsal(call)) {
			const network = [...unseenCodeFindings(call, downloaded), ...outgoingFindings(call, holdsSecret)];
			yield [...programFindings(call, place, files), ...network].map(ofCall);
		}
		const accesses = withMoved(call, links.followed(call, accessesOf(call)));
		for (const found of fileFindings(call, accesses, place)) yield found.map(ofCall);
		links.note(call);
		for (const name of downloads(call)) downloaded.add(name);
	}
	if (unclear) yield [finding("unclear", "unclear-command", unclear)];
}
