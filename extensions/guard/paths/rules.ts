// The rules on paths, which hold alike for the shell and for the file tools.
import { basename, isAbsolute, join, relative, resolve, sep, win32 } from "node:path";
import { isWithin } from "../../shared/paths.ts";
import { isEnvFile, isSecretFile } from "../../shared/secret-files.ts";
import { GLOB, isGlob, isUnknown, names, UNKNOWN, unmarked } from "../commands/call.ts";
import { type Category, type Finding, finding } from "../findings.ts";
import { absolutePath, entryAt, isDisposable, type Place, realPath, shortPath, slashed } from "./place.ts";
import { cachePaths, storeAt } from "./stores.ts";

export interface Access {
	/** `wipe` deletes a folder with all that is in it, and `scan` reads one. */
	kind: "read" | "scan" | "write" | "delete" | "wipe";
	path: string;
}

const STREAMS = /^\/(dev\/(null|zero|full|std(in|out|err)|tty|u?random|(fd|pts|tcp|udp)\/.*)|proc\/self\/fd\/\d+)$/;
const REGENERABLE = names(`node_modules dist build out target coverage htmlcov __pycache__ venv .venv .tox .nox .next
	.nuxt .output .svelte-kit .astro .angular .turbo .nx .vite .cache .parcel-cache .nyc_output .gradle .dart_tool .build
	_build obj bin deps vendor Pods DerivedData CMakeFiles storybook-static playwright-report test-results .docusaurus
	.expo .eggs .eslintcache .coverage .DS_Store zig-out`);
const GENERATED = /^\..*[_-]cache$|^(cmake-)?build[-_]|\.(egg-info|pyc|pyo|o|class|tsbuildinfo)$/;
const PI_CODE = /(^|\/)\.pi(\/(extensions|npm|git|settings\.json|mcp\.json)(\/|$)|$)/;
const HOOKS = /(^|\/)\.(husky|githooks)\/./;
/** Key files are read with their keys masked. Other secret files have no shape to mask by. */
const KEY_FILE = /^id_|\.(pem|key)$/i;

/** The real path that a command means by `path`, as far as that is known. */
export const reached = (cwd: string, path: string): string =>
	path.startsWith(UNKNOWN) || (isUnknown(cwd) && !isAbsolute(path)) ? UNKNOWN : realPath(path, cwd);

/** The real path that an access reaches. There is none if even its folder is unknown. */
export function locate({ kind, path }: Access, cwd: string, place: Place): string | undefined {
	// With no TMPDIR this names a top-level folder, and there is no harm in one that is not there.
	const inTemp = /^\ue000TMPDIR(\/[\w-][\w.-]*)(\/|$)/.exec(path)?.[1];
	if (inTemp && !entryAt(inTemp)) return join(place.temps[0] ?? sep, inTemp);
	if (path.startsWith(UNKNOWN) || (cwd.startsWith(UNKNOWN) && !isAbsolute(path))) return undefined;
	if (sep === "/" && /^[a-z]:[\\/]/i.test(path)) return `/${win32.normalize(path).replaceAll("\\", "/")}`;
	return realPath(path, cwd, { followLast: kind !== "delete" && kind !== "wipe" });
}

/** The folders above a wildcard count as read through, since it may match anything in them. */
function readFindings({ kind }: Access, real: string, typed: string, place: Place, program: string): Finding[] {
	const folders = [real, typed].map((path) => path.replace(/[^/\\]*\ue001.*$/s, "").replace(/(?<=.)[/\\]$/, ""));
	const wildcardHitsStores = isGlob(real) && /(^|\/)\.[^/]*\ue001/.test(slashed(real));
	const store = [real, typed]
		.map((path) => storeAt(path, place, kind === "scan"))
		.concat(wildcardHitsStores ? folders.map((path) => storeAt(path, place, true)) : [])
		.find(Boolean);
	const name = basename(real);
	const isLogin = isSecretFile(name) && !isEnvFile(name) && entryAt(real) === "file" && !isDisposable(real, place);
	const isMasked = KEY_FILE.test(name) && isWithin(real, place.root);
	if (store ? kind === "read" && store.owners.has(program) : !isLogin || isMasked) return [];
	const does = `reads ${shortPath(unmarked(real), place)}, which holds secrets`;
	return [{ ...finding("secretRead", "secret-store", does), subject: real }];
}

function protectedAs(real: string, { kind }: Access, place: Place): [Category, string] | undefined {
	const { root, agentDir } = place;
	const inProject = isWithin(real, root);
	const holds = (path: string) =>
		isWithin(real, path) || (kind === "wipe" && !inProject && real === resolve(path, ".."));
	const inner = slashed(inProject ? relative(root, real) : real).toLowerCase();
	// A worker's project may itself lie in Pi's folder.
	const inAgentDir = isWithin(real, agentDir) && !(inProject && isWithin(root, agentDir));
	const own = ["pylon/settings.json", "pylon/guard", "trust.json"].map((name) => join(agentDir, name));
	if (own.some(holds) || /(^|\/)\.pi\/pylon\.json$/.test(inner)) return ["forbidden", "which holds Guard's settings"];
	if (place.readOnly.some((folder) => isWithin(real, folder))) return ["forbidden", "which is read-only here"];
	if (/\/(jiti|node-compile-cache)(\/|$)/.test(inner) && isDisposable(real, place) && kind === "write") {
		return ["extensions", "from which Pi loads compiled extensions"];
	}
	if (isDisposable(real, place)) return undefined;
	if (/(^|\/)\.git(\/|$)/.test(inner) || place.gitDirs.some((folder) => isWithin(real, folder))) {
		return ["gitInternals", "which is Git's own: use a git command"];
	}
	if (inAgentDir || PI_CODE.test(inner)) return ["extensions", "from which Pi loads code that runs unconfined"];
	if (HOOKS.test(inner)) return ["extensions", "a Git hook, which runs unconfined"];
	if (/^\/dev\//.test(real)) return ["disk", "a device"];
	const name = basename(unmarked(real)).replace(/[*?]+$/, "");
	if (isSecretFile(name) && (isEnvFile(name) || entryAt(real))) return ["secretWrite", "a secret file"];
	return storeAt(real, place) && ["secretWrite", "a secret store"];
}

function deletionFindings({ kind }: Access, real: string, place: Place): Finding[] {
	const shown = shortPath(unmarked(real), place);
	const inProject = isWithin(real, place.root) && real !== place.root;
	const segments = inProject ? relative(place.root, real).split(sep) : [];
	const regenerable = segments.some((name) => REGENERABLE.has(name) || GENERATED.test(name));
	const unless = regenerable && !isUnknown(real) ? ({ kind: "ignored", path: real } as const) : undefined;
	const ask = (rule: string, does: string): Finding[] => [{ ...finding("delete", rule, does), subject: real, unless }];
	if (isUnknown(real)) return [finding("delete", "unresolved-delete", `deletes ${shown}, a name not known in advance`)];
	if (isGlob(real)) return ask("wildcard-delete", `deletes all that matches ${shown}`);
	const entry = entryAt(real);
	if (kind === "wipe" && entry !== "file") return ask("recursive-delete", `deletes ${shown} and all that is in it`);
	if (!inProject) return ask("outside-delete", `deletes ${shown}, outside the project`);
	if (entry !== "file") return [];
	const unsaved = ask("unsaved-delete", `deletes ${shown}, which no commit or checkpoint holds`);
	return unsaved.map((found) => ({ ...found, unless: unless ?? { kind: "held", path: real } }));
}

/** `program` is the one that makes the access, and none for a file tool. */
export function pathFindings(access: Access, cwd: string, place: Place, program?: string): Finding[] {
	const deletes = access.kind === "delete" || access.kind === "wipe";
	const reads = access.kind === "read" || access.kind === "scan";
	const real = locate(access, cwd, place);
	if (real === undefined) {
		if (deletes) return [finding("delete", "unresolved-delete", "deletes a path that is not known in advance")];
		const isSecret = !reads && isEnvFile(access.path);
		return isSecret ? [finding("secretWrite", "protected-path", `changes ${unmarked(access.path)}`)] : [];
	}
	if (STREAMS.test(real)) return [];
	const typed = absolutePath(access.path, cwd);
	if (reads) return readFindings(access, real, typed, place, program ?? "");

	const about = (category: Category, rule: string, remark: string): Finding => ({
		...finding(category, rule, `${deletes ? "deletes" : "changes"} ${shortPath(unmarked(real), place)}, ${remark}`),
		subject: real,
	});
	const found: Finding[] = [];
	const [category, remark = ""] = protectedAs(real, access, place) ?? [];
	if (category) found.push(about(category, "protected-path", remark));
	const isTemp = place.temps.some((temp) => (deletes ? real === join(temp, `${GLOB}*`) : real === temp));
	// Writing into the temp directory is ordinary, but emptying it takes other programs' files.
	if (deletes ? isDisposable(real, place) && !isTemp : isDisposable(real, place) || isTemp) return found;

	if (deletes) found.push(...deletionFindings(access, real, place));
	const isIn = (folders: string[]) => folders.some((folder) => isWithin(real, folder));
	if (!isIn([place.root, ...place.writable]) && (deletes || !isIn(cachePaths(place)))) {
		const escapes = isWithin(typed, place.root);
		if (escapes) found.push(about("symlink", "symlink-escape", "through a symlink that leaves the project"));
		else found.push(about("outsideWrite", "outside-write", "outside the project"));
	} else if (!program && relative(place.root, real).split(sep).includes("node_modules")) {
		found.push(about("dependencies", "installed-dependency", "an installed dependency: change its source or version"));
	}
	return found;
}
