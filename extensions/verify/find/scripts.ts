// Checks that a project names itself: package scripts, and the targets of task runners.
import type { Folder } from "./folder.ts";

/** Of each row, the first that the project has and that can be used. Quick checks come first. */
const NAMES = [
	["format:check", "fmt:check", "format-check", "fmt-check", "check-format"],
	["typecheck", "type-check", "check-types", "check:types", "tsc", "phpstan", "analyse"],
	["lint", "lint:check", "lint:ci"],
	["check"],
	["test", "test:ci", "test:run", "test:unit", "tests"],
	["verify", "validate"],
];

const WATCHES = /--watch(All)?(?![\w=-])|\bnodemon\b|\bvitest (watch|dev)\b|\b(tsc|mocha|ava|vitest)\b[^&|;]* -w\b/;
const REWRITES = /--(fix|write)(?![\w=-])/;
/** A script that cannot fail, or the one that `npm init` writes. Any other that fails is a failing check. */
const PLACEHOLDER = /^(echo\b[^&|;]*((&&|;)\s*exit 0)?|echo\b.*no tests? specified.*|exit 0|true)?\s*$/i;
const RUNS_WORKSPACES =
	/\b(turbo|nx|lerna|workspaces (foreach|run))\b|--workspaces\b|\bnpm\b.* -ws\b|\b(pnpm|bun)\b.* (-r|--recursive|--filter)\b/;

export interface Declared {
	name: string;
	command: string;
	env?: Record<string, string>;
	/** Shell code that runs first, and keeps the command from installing. */
	before?: string;
	/** It also runs the same ecosystem's checks of that name in the folders below. */
	coversPackages?: boolean;
}

const bodyOf = (script: unknown): string =>
	typeof script === "string"
		? script
		: Object.values(script ?? {})
				.flat()
				.join(" && ");

/** The scripts that are checks, without those that watch, rewrite files, or are run by another of them. */
export function scriptChecks(scripts: Record<string, unknown>, runner: string): Declared[] {
	/** A script's text, with that of each script that it calls. */
	function reach(name: string, seen = new Set<string>()): Set<string> {
		if (seen.has(name) || !Object.hasOwn(scripts, name)) return seen;
		seen.add(name);
		const calls =
			/(?:\b(?:npm|pnpm|yarn|bun(?= run)|deno task|composer)(?: run)? |(?:^|\s)@)([\w:-]+)(?=\s*($|&|;|\||-- ))/g;
		for (const [, called = ""] of bodyOf(scripts[name]).matchAll(calls)) reach(called, seen);
		return seen;
	}
	const textOf = (name: string) => [...reach(name)].map((part) => bodyOf(scripts[part])).join("\n");
	const isUsable = (name: string) => ![WATCHES, REWRITES, PLACEHOLDER].some((pattern) => pattern.test(textOf(name)));
	const names = NAMES.flatMap((row) => row.find(isUsable) ?? []);
	const isRunBy = (name: string, other: string) => reach(other).has(name) && !reach(name).has(other);
	return names
		.filter((name) => !names.some((other) => isRunBy(name, other)))
		.map((name) => ({ name, command: `${runner} ${name}`, coversPackages: RUNS_WORKSPACES.test(textOf(name)) }));
}

/** The same for a Makefile or a justfile, whose recipes follow a line such as `test: build`. */
export function recipeChecks(text: string, runner: string): Declared[] {
	const recipes = text.matchAll(/^@?([\w-]+)(?: +[*$]?\w+=\S+| +\*\w+)* *::?(?![:=])(.*)((?:\r?\n[ \t]+.*)*)/gm);
	const scripts = [...recipes].map(([, name, needs = "", body = ""]) => {
		const calls = (needs.replace(/#.*/, "").match(/[\w-]+/g) ?? []).map((need) => `@${need};`);
		return [name, [...calls, body.trim()].join(" ").trim()];
	});
	return scriptChecks(Object.fromEntries(scripts), runner);
}

const LOCK_FILES = {
	pnpm: ["pnpm-lock.yaml", "pnpm-workspace.yaml"],
	yarn: ["yarn.lock"],
	bun: ["bun.lock", "bun.lockb"],
};

export function packageManager(folder: Folder): string {
	for (const place of folder.lineage) {
		const named = /"packageManager"\s*:\s*"(npm|pnpm|yarn|bun)@/.exec(place.text("package.json"))?.[1];
		const locked = Object.entries(LOCK_FILES).find(([, files]) => place.has(...files))?.[0];
		const found = named ?? locked ?? (place.has("package-lock.json") ? "npm" : undefined);
		if (found) return found;
	}
	return "npm";
}
