// What a part of a command gets beyond the plain sandbox.
import { join } from "node:path";
import { isWithin } from "../../shared/paths.ts";
import { type Call, INERT, isUnknown, names, options, READERS } from "../commands/call.ts";
import { readGitCall, runsProgram } from "../commands/git.ts";
import { INTERPRETERS } from "../commands/one-liners.ts";
import { STEERS } from "../commands/read-only.ts";
import { entryAt, findUp, isDisposable, type Place, realPath, smallText } from "../paths/place.ts";
import { STORES, type Store, storePaths } from "../paths/stores.ts";
import type { GitConfig } from "./repository.ts";

const GIT_REMOTE = names("fetch pull push clone ls-remote remote submodule lfs archive subtree");
const GIT_SIGNS = names("commit tag merge rebase cherry-pick revert am pull commit-tree");
const GIT_MOVES =
	names(`branch checkout switch remote config worktree submodule push pull fetch merge rebase stash reset
	restore clean cherry-pick revert init sparse-checkout lfs add rm mv`);
/** These also run the project's own code, so they get their login only to fetch or publish. */
const MANAGERS = names("npm pnpm yarn bun deno pip uv poetry pdm pipenv hatch cargo go bundle gem composer");
const FETCHES = names(`install i ci add update up upgrade sync lock download get mod fetch view info show outdated audit
	search whoami publish push dlx dedupe require`);
const CLUSTER_HELPERS: Record<string, string> = { "gke-gcloud-auth-plugin": "gcloud", kubelogin: "az" };

const ownedBy = (program: string) => STORES.filter(({ owners }) => owners.has(program));
const storeOf = (path: string) => STORES.filter(({ paths }) => paths.includes(path));

function gitLogins(call: Call, config: GitConfig): Store[] {
	const { command, args, config: overrides } = readGitCall(call);
	const settings = new Map([
		...config,
		...overrides.map((pair) => pair.toLowerCase().split("=", 2) as [string, string]),
	]);
	const runsOwnProgram = overrides.some(
		(pair) => runsProgram(pair.split("=")[0] ?? "", pair) && !/=(cat|true|\/dev\/null)?$/.test(pair),
	);
	if (runsOwnProgram || args.some((arg) => /^--(upload-pack|receive-pack|exec)|^-x$/.test(arg))) return [];
	const always = /^(true|yes|on|1|)$/i.test(settings.get(command === "tag" ? "tag.gpgsign" : "commit.gpgsign") ?? "no");
	const signs =
		GIT_SIGNS.has(command) &&
		(always || options(args, "-m -F").has(command === "tag" ? "-s -u -v --sign" : "-S --gpg-sign"));
	const verifies = command.startsWith("verify-") || args.some((arg) => /^--show-signature$|%G/.test(arg));
	const signing = storeOf(settings.get("gpg.format") === "ssh" ? ".ssh" : ".gnupg");
	return [...(GIT_REMOTE.has(command) ? ownedBy("git") : []), ...(signs || verifies ? signing : [])];
}

function loginsOf(call: Call, place: Place, config: GitConfig): Store[] {
	const { program, path, args, cwd } = call;
	// A program in the project or in temp could be anything under a known name.
	const file = path.includes("/") && !/^(mvnw|gradlew)$/.test(program) ? realPath(path, cwd) : undefined;
	if (file && (isWithin(file, place.root) || isDisposable(file, place))) return [];
	if (program === "git") return gitLogins(call, config);
	const [first, second = ""] = options(args, "--prefix -C --filter -w --cwd").operands;
	if (MANAGERS.has(program) && first !== undefined && !FETCHES.has(first === "pip" ? second : first)) return [];
	if (/^(npx|bunx|pnpx)$/.test(program) && !isUnknown(cwd) && findUp(join("node_modules", ".bin", first ?? ""), cwd))
		return [];
	const own = ownedBy(program);
	// A cluster's configuration may log in through a cloud's client.
	const kubeconfig = own.some(({ paths }) => paths.includes(".kube"))
		? smallText(join(place.home, ".kube/config"))
		: "";
	const helpers = [...(kubeconfig ?? "").matchAll(/^\s*command: (?:.*\/)?(aws|gke-gcloud-auth-plugin|kubelogin)$/gm)];
	return [...own, ...helpers.flatMap(([, name = ""]) => ownedBy(CLUSTER_HELPERS[name] ?? name))];
}

/** A call that runs no code of the project's, and opens no file that the judge has not seen. */
export function isBystander(call: Call): boolean {
	const { program, path, args, wraps } = call;
	if ([...call.env, ...args].some((arg) => STEERS.test(arg))) return false;
	if (path !== program) return false;
	if (INERT.has(program)) return true;
	// Of an interpreter's code, the judge has seen only a part.
	if (wraps) return !/awk$/.test(program) && (!INTERPRETERS.has(program) || args[0] === "-m");
	if (program === "git")
		return !/^(bisect|difftool|diff|grep|config|hash-object|apply)$/.test(readGitCall(call).command);
	return (READERS.has(program) || /^(tee|mkdir)$/.test(program)) && ![...args, call.input.file ?? ""].some(isUnknown);
}

/** The logins that these calls share a sandbox with: none, if any of them has no business with one. */
export function loginsFor(calls: Call[], place: Place, config: GitConfig): Store[] {
	const local = calls.filter(({ remote }) => !remote);
	if (local.some(({ env }) => env.some((pair) => STEERS.test(pair)))) return [];
	const logins = local.map((call) => loginsOf(call, place, config));
	const shared = logins.every((own, index) => own.length > 0 || isBystander(local[index] as Call));
	return shared ? [...new Set(logins.flat())].filter((store) => storePaths([store], place).some(entryAt)) : [];
}

/** Whether Git may need to change its configuration, or check out files that hold code. */
export const movesGit = (calls: Call[]): boolean =>
	calls.some(
		(call) => /^(gh|glab)$/.test(call.program) || (call.program === "git" && GIT_MOVES.has(readGitCall(call).command)),
	);
