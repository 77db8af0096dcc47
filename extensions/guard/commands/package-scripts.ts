// The project's package scripts, which a package manager or a task runner starts by name.
import { globSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import { quote } from "../../shared/shell-quote.ts";
import { findUp, slashed, smallText } from "../paths/place.ts";
import { reached } from "../paths/rules.ts";
import { type Call, isUnknown, names, options, type Started } from "./call.ts";

interface Manifest {
	name?: unknown;
	scripts?: Record<string, unknown>;
	workspaces?: unknown;
}

const FOLDER_FLAGS = "--prefix -C --dir --cwd";
/** What the managers do themselves, whatever scripts there are. */
const OWN_COMMANDS =
	names(`install i ci add remove rm uninstall un update up upgrade publish unpublish deprecate link unlink list ls
	why info view outdated audit config cache store init create pack version run npm dedupe prune search explain login
	logout whoami owner dist-tag workspaces set get import rebuild patch env pm global help`);

const manifestAt = (path: string): Manifest => parse(smallText(path) ?? "{}") ?? {};

function workspaceManifests(path: string): string[] {
	const { workspaces } = manifestAt(path);
	const listed = smallText(join(dirname(path), "pnpm-workspace.yaml"))?.match(/(?<=^\s*-\s*['"]?)[\w./*-]+/gm);
	const folders = Array.isArray(workspaces) ? workspaces : (listed ?? []);
	const patterns = folders.map((folder) => `${String(folder).replaceAll("**", "*")}/package.json`);
	return globSync(patterns, { cwd: dirname(path) }).map((found) => join(dirname(path), found));
}

function scriptsIn(path: string, wanted: string[], args: string[]): Started[] {
	const { scripts } = manifestAt(path);
	return wanted.flatMap((name) =>
		[`pre${name}`, name, `post${name}`].flatMap((key) => {
			const script = scripts?.[key];
			const passed = key === name ? args.map(quote) : [];
			return typeof script === "string" ? { script: [script, ...passed].join(" "), cwd: dirname(path) } : [];
		}),
	);
}

export function packageScripts({ program, args, cwd, remote }: Call): Started[] | undefined {
	const runsMany = /^(run-[sp]|npm-run-all)$/.test(program);
	if (!runsMany && !/^(npm|pnpm|yarn|bun)$/.test(program)) return undefined;
	const selectors = `--workspace --filter -F${program === "npm" ? " -w" : ""}`;
	const flags = options(args, `${FOLDER_FLAGS} ${selectors}`);
	if (program === "bun" && flags.has("-e --eval --print")) return undefined;
	const inWorkspace = program === "yarn" && flags.operands[0] === "workspace";
	const selected = inWorkspace ? flags.operands.slice(1, 2) : flags.values(selectors);
	const words = flags.operands.slice(inWorkspace ? 2 : 0);
	const isRun = /^(run|run-script)$/.test(words[0] ?? "");
	const name = words[isRun ? 1 : 0] ?? "install";
	const isBare = /^(test|t|start|stop|restart)$/.test(name);
	if (!isRun && !runsMany && (program === "npm" ? !isBare : OWN_COMMANDS.has(name))) return undefined;

	const folder = reached(cwd, flags.values(FOLDER_FLAGS)[0] ?? ".");
	const nearest = remote || isUnknown(folder) ? undefined : findUp("package.json", folder);
	const isSelected = (path: string) =>
		selected.length === 0 ||
		selected.some(
			(one) =>
				/[*.]{2}|\*/.test(one) ||
				one === manifestAt(path).name ||
				slashed(dirname(path)).endsWith(one.replace(/^\.\/|\/$/g, "")),
		);
	const spreads = selected.length > 0 || flags.has("-r --recursive --workspaces") || args.includes("-ws");
	const manifests = nearest ? (spreads ? workspaceManifests(nearest).filter(isSelected) : [nearest]) : [];
	const rest = args.slice(args.indexOf(name) + 1);
	const passed = program === "npm" ? rest.slice(rest.indexOf("--") + 1 || rest.length) : rest;
	const started = manifests.flatMap((path) => scriptsIn(path, runsMany ? words : [name], runsMany ? [] : passed));
	if (started.length) return started;
	// With no such script, the name is taken for a program's: all but npm then run that program.
	const isProgram = !runsMany && !isBare && (program !== "npm" || passed.length > 0);
	return isProgram ? [{ argv: [name, ...passed] }] : undefined;
}
