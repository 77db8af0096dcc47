import { lstatSync } from "node:fs";
import { homedir } from "node:os";
import platformPaths, { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { codeOf } from "./text.ts";

/** What one call does to one file. Paths are absolute, and symlinks in them are not followed. */
export type FileChange =
	| { kind: "add" | "change" | "delete"; path: string }
	/** A move may change the file's text too. */
	| { kind: "move"; path: string; to: string };

/** The part of a patch that concerns one file, with its paths as typed. */
export interface PatchSection {
	kind: "add" | "change" | "delete";
	path: string;
	moveTo?: string;
	/** Where `body` starts among the patch's lines, from 0. */
	bodyStart: number;
	/** The lines below its headers, up to the next section or the patch's end. */
	body: string[];
}

const WINDOWS = process.platform === "win32";
const SHELL_DRIVE = /^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/([^\\]*))?$/i;
const SECTION_KINDS = { Add: "add", Update: "change", Delete: "delete" } as const;

/** Where Pi's `write` puts `path`: `~` and `file://` are expanded. A malformed URL throws, as it does in Pi. */
export function resolveToolPath(path: string, cwd: string): string {
	const drive = WINDOWS ? SHELL_DRIVE.exec(path) : null;
	if (drive) return resolve(`${drive[1]?.toUpperCase()}:\\${drive[2] ?? ""}`);
	if (path === "~" || path.startsWith("~/") || (WINDOWS && path.startsWith("~\\"))) {
		return resolve(join(homedir(), path.slice(2)));
	}
	return resolve(cwd, path.startsWith("file://") ? fileURLToPath(path) : path);
}

/** An absolute path as people and models type it: from `cwd` if it lies below that, and with "/" everywhere. */
export function shortPath(path: string, cwd: string, { relative, isAbsolute, sep } = platformPaths): string {
	const inside = relative(cwd, path);
	return (inside.split(sep)[0] === ".." || isAbsolute(inside) ? path : inside).replaceAll(sep, "/");
}

/** Only "no such file" counts as absent: Pi stops looking at any other failure, too. */
function isAbsent(path: string): boolean {
	try {
		lstatSync(path);
		return false;
	} catch (error) {
		return codeOf(error) === "ENOENT";
	}
}

/** The file that `read` and `edit` open for `path`: as written or, failing that, as macOS would spell its name. */
export function resolveExistingPath(path: string, cwd: string): string {
	const typed = path.startsWith("file://") ? fileURLToPath(path) : path;
	const curly = (name: string) => name.replaceAll("'", "\u2019");
	const spellings = [typed, typed.replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, " ")].flatMap((name) => [
		name,
		name.replace(/ ([AP]M\.)/gi, "\u202f$1"),
		name.normalize("NFD"),
		curly(name),
		curly(name.normalize("NFD")),
	]);
	const places = [...new Set(spellings)].map((spelling) => resolveToolPath(spelling, cwd));
	return (places.length > 1 && places.find((place) => !isAbsent(place))) || resolveToolPath(typed, cwd);
}

/** Splits a patch by file and checks nothing. `apply_patch` reads its paths from here, so it can touch no others. */
export function patchSections(patch: string): PatchSection[] {
	const sections: PatchSection[] = [];
	for (const [index, line] of patch.split(/\r?\n/).entries()) {
		const [, verb, path = ""] = /^\*\*\* (Add|Update|Delete) File:(.*)$/s.exec(line) ?? [];
		const section = sections.at(-1);
		if (verb) {
			const kind = SECTION_KINDS[verb as keyof typeof SECTION_KINDS];
			sections.push({ kind, path: path.trim(), bodyStart: index + 1, body: [] });
		} else if (section?.kind === "change" && section.bodyStart === index && line.startsWith("*** Move to:")) {
			section.moveTo = line.slice("*** Move to:".length).trim();
			section.bodyStart++;
		} else section?.body.push(line);
	}
	return sections;
}

export function sectionChange({ kind, path, moveTo }: PatchSection, cwd: string): FileChange {
	if (kind === "add") return { kind, path: resolveToolPath(path, cwd) };
	const existing = resolveExistingPath(path, cwd);
	return moveTo ? { kind: "move", path: existing, to: resolveToolPath(moveTo, cwd) } : { kind, path: existing };
}

/**
 * The files that a `write`, `edit` or `apply_patch` call would change; none for other tools or unusable arguments.
 * A `write` is an "add" while its file does not exist.
 */
export function fileChanges(toolName: string, input: Record<string, unknown>, cwd: string): FileChange[] {
	const { path, patch } = input;
	if (toolName === "apply_patch" && typeof patch === "string") {
		return patchSections(patch).map((section) => sectionChange(section, cwd));
	}
	if (typeof path !== "string") return [];
	if (toolName === "edit") return [{ kind: "change", path: resolveExistingPath(path, cwd) }];
	if (toolName !== "write") return [];
	const target = resolveToolPath(path, cwd);
	return [{ kind: isAbsent(target) ? "add" : "change", path: target }];
}

/** Every path that these changes touch, both ends of a move included. */
export const changedPaths = (changes: FileChange[]): string[] => [
	...new Set(changes.flatMap((change) => (change.kind === "move" ? [change.path, change.to] : change.path))),
];
