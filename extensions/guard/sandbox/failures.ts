// Tells the model when the sandbox is why a command failed. Nothing of this is in the prompt until then.
import { relative } from "node:path";
import { isWithin } from "../../shared/paths.ts";

export const ASKS_TO_LEAVE = /^\s*# *unsandboxed\b/i;

const REFUSED_WRITE =
	/: read-only file system\b|EROFS:|\] Read-only file system|: Device or resource busy|"no new privileges"/i;
const REFUSED_CONFIG = /could not (write|commit|lock) config file.*/gi;
/** Seatbelt's refusals look like any other. */
const REFUSED_ON_MAC = /Operation not permitted|EPERM/;
const NO_LOGIN =
	/Permission denied \(publickey|could not read Username|(no|locate|load|find|missing) .{0,20}credentials|not logged in|authentication (failed|required)|\bE40[13]\b|ENEEDAUTH|no secret key|failed to sign|no configuration has been provided/i;

export interface Run {
	hidden: string[];
	isInside: boolean;
	readOnly: boolean;
	canLeave: boolean;
	home: string;
	agentDir: string;
}

export function explainFailure(output: string, failed: boolean, run: Run): string | undefined {
	if (!run.isInside) return undefined;
	const rest = output.replace(REFUSED_CONFIG, "");
	const refusedFile =
		REFUSED_WRITE.test(rest) || (failed && process.platform === "darwin" && REFUSED_ON_MAC.test(rest));
	const refused = refusedFile || rest !== output;
	const missed = failed ? run.hidden.find((path) => output.includes(`/${relative(run.home, path)}`)) : undefined;
	const lacksLogin = failed && run.hidden.some((path) => !isWithin(path, run.agentDir)) && NO_LOGIN.test(output);
	if (refused && run.readOnly) return "[Plan mode: the shell is read-only.]";
	if (!refused && !missed && !lacksLogin) return undefined;
	// Hook managers such as husky set Git's configuration again at every install, and carry on if they cannot.
	if (refused && !refusedFile && !failed) {
		return "[The sandbox kept Git's configuration and hooks as they were. That matters only if the task is to change them.]";
	}
	const cause = refused
		? "The sandbox refused a write. Commands can change only the project, temp and caches, and no Git hooks or Pi extensions."
		: `The sandbox hides ${missed ?? "logins"} from all but the program they belong to, run as a command of its own. That may be the cause.`;
	const way =
		' If the command must run outside, send it again with "# unsandboxed: <why>" as its first line, and the user is asked.';
	return `[${cause}${run.canLeave ? way : ""}]`;
}
