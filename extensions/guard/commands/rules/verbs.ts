// The rule for programs that no other rule names: most say what they do with a verb.
import { type Finding, finding } from "../../findings.ts";
import { type Call, INERT, isRehearsal, names, READERS } from "../call.ts";
import { handlesFiles } from "../files.ts";
import { INTERPRETERS } from "../one-liners.ts";
import { wordsOf } from "./rule.ts";

const DELETES = names(`delete del destroy remove rm rmi rb rmr purge prune drop wipe erase terminate uninstall teardown
	nuke truncate flush flushall deregister unregister deletion expunge forget deletefile revoke trash`);
const PUBLISHES = names("deploy publish unpublish push upload promote redeploy");
const LOOKS = names("get list ls describe show status validate help preview head tail wait");
/** After one of these, the words are names. In a cloud's client they may be services, as in `aws logs`. */
const ORDINARY =
	names(`view logs log inspect info search find query explain diff plan check lint fmt format test t build
	compile generate gen g new init add install i watch top history events can template synth pull fetch download version
	doctor completion dev serve start stop restart up down scan bench cat stat count grep create make makemigrations
	revision checkout open verify package`);
const CLOUDS = names("aws gcloud az oci doctl ibmcloud aliyun");

/** Programs whose arguments are free text, tests' names or files. */
const TAKES_TEXT =
	names(`sh bash zsh git man tldr info help apropos alias find fd locate pgrep ps lsof kill awk sed code open logger
	pytest jest vitest mocha ava rspec phpunit playwright cypress ctest tox nox unittest eslint prettier tsc biome ruff
	mypy gcc g++ cc clang rustc javac curl wget ssh psql mysql sqlite3 redis-cli mongosh compgen hash pre-commit
	tmux ts-prune black isort flake8 pyright bandit rubocop phpstan shellcheck cloc tokei scc journalctl act lefthook`);
/** Their arguments are files and folders, which may well be named `deploy` or `upload`. */
const LINTER = /lint|fmt$|-format$/;
/** They take any number of tasks, so one that is ordinary says nothing of the next. */
const TASK_RUNNERS = names("make just task rake mvn mvnw gradle gradlew sbt invoke grunt gulp");
/** Their `remove` and `prune` change only dependencies, build output or a cache. */
const PACKAGE_MANAGERS = names(`npm pnpm yarn bun deno pip uv poetry pdm pipenv cargo go bundle gem composer mix dart
	flutter swift pod rustup coverage meson cmake ninja ccache conan vcpkg nvm fnm pyenv rbenv asdf mise`);
/** These verbs stay inside the project, or change a tool's own lists. */
const LOCAL =
	/^(dotnet (remove|sln|publish|ef migrations)|(conda|mamba) (remove|uninstall)|helm (repo|plugin|dep\w*)|turbo prune|rails destroy|php artisan vendor:publish)\b/;
/** Flags whose value is a name that the user made up. */
const NAMING_FLAG = /^--?([ktg]|run|grep|name|filter|tests?|message|title|label|tag|target|search|query|\w*pattern)$/i;
const SWITCH = /^--?([qysv]|quiet|yes|silent|verbose|force|debug|no-.*)$/;
const DELETING_FLAG = /^--(delete|destroy|purge|wipe|erase|drop|nuke|truncate)(-all)?$|^-rmr?$/;
const PUBLISHING_FLAG = /^--(push|upload|publish(-?image)?)(=(true|always))?$/i;
const SCRIPT = /\.(sh|bash|py|[cm]?[jt]s|rb|pl|ps1|php)$/;
const SOFTENS = /^(tests?|spec|check|lint|dry|preview|local|unused|cache)$/;

interface Candidate {
	/** `delete-bucket`, `apps:destroy` and `deleteTopic` each have two. */
	parts: string[];
	/** It follows a flag, and may be that flag's value. */
	isDoubtful: boolean;
}

/** The program's name and its leading words. A file's name counts only if the file is what runs. */
function candidatesOf(call: Call): Candidate[] {
	const words = [{ text: call.program, flag: undefined }, ...wordsOf(call)];
	const runs = words[1]?.text === "run" ? 2 : INTERPRETERS.has(call.program) ? 1 : 0;
	return words.map(({ text, flag }, index) => {
		const name = index <= runs ? (text.split("/").at(-1) ?? "").replace(SCRIPT, "") : text;
		// Past the first subcommand, a word after a flag is that flag's value, unless the flag is a known switch.
		const isLeading = TASK_RUNNERS.has(call.program) || words.slice(1, index).every((word) => word.flag);
		const isValue = flag !== undefined && (isLeading ? NAMING_FLAG.test(flag) : !SWITCH.test(flag));
		const isVerb = /^\+?[a-z][\w:-]*(\.publish)?$/i.test(name) && !isValue;
		const parts = isVerb ? name.split(/[:._+-]|(?<=[a-z])(?=[A-Z])/).map((part) => part.toLowerCase()) : [];
		return { parts: flag && parts.length > 1 ? [] : parts, isDoubtful: flag !== undefined };
	});
}

/** The first word that is a known verb decides. */
function dangerousVerb(call: Call, mayDelete: boolean): string | undefined {
	const { program } = call;
	const candidates = candidatesOf(call);
	const looks = ({ parts, isDoubtful }: Candidate) => !isDoubtful && LOOKS.has(parts[0] ?? "");
	const isPlain = (next?: Candidate) => next?.parts.length === 1 && ORDINARY.has(next.parts[0] ?? "");
	for (const [index, { parts, isDoubtful }] of candidates.entries()) {
		const [first = ""] = parts;
		if (LOOKS.has(first) || (ORDINARY.has(first) && !CLOUDS.has(program))) {
			if (isDoubtful || index === 0 || TASK_RUNNERS.has(program)) continue;
			return undefined;
		}
		// In `mvn -pl upload verify` the verb is yet to come.
		if (isDoubtful && !CLOUDS.has(program) && isPlain(candidates[index + 1])) continue;
		if (!CLOUDS.has(program) && parts.some((part) => SOFTENS.test(part) || LOOKS.has(part))) continue;
		const verb = parts.find((part) => PUBLISHES.has(part) || (mayDelete && DELETES.has(part)));
		// In `gcloud deploy releases list` it is a noun.
		const isNoun = !TASK_RUNNERS.has(program) && candidates.slice(index + 1, index + 3).some(looks);
		if (verb) return isNoun && !DELETES.has(verb) ? undefined : verb;
	}
	return undefined;
}

export function verbFindings(call: Call): Finding[] {
	const { program, args, wraps } = call;
	const isManager = PACKAGE_MANAGERS.has(program);
	const runsScript = isManager && args[0] === "run";
	// What a script deletes has been seen through. What it deploys may hide in any program, so its name counts.
	if (wraps && !(runsScript && /^(npm|pnpm|yarn|bun)$/.test(program) && !isRehearsal(call))) return [];
	if ([INERT, READERS, TAKES_TEXT].some((set) => set.has(program)) || LINTER.test(program)) return [];
	if ((handlesFiles(program) && !INTERPRETERS.has(program)) || LOCAL.test([program, ...args].join(" "))) return [];
	const mayDelete = !wraps && (runsScript || !isManager);
	const flag = mayDelete ? args.find((arg) => DELETING_FLAG.test(arg)) : undefined;
	// To a container, `--publish` is about ports.
	const mayPublish = !/^(docker|podman|nerdctl)$/.test(program) && !args.includes("never");
	const publishes = mayPublish && args.some((arg) => PUBLISHING_FLAG.test(arg));
	const verb = dangerousVerb(call, mayDelete) ?? flag ?? (publishes ? "publish" : undefined);
	if (!verb) return [];
	const does = `runs ${program}'s "${verb}"`;
	return [PUBLISHES.has(verb) ? finding("publish", "publish-verb", does) : finding("resources", "delete-verb", does)];
}
