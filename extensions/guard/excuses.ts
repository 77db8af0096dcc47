// Asks Git and Timeline whether an act that looks destructive would in fact lose anything.
import { basename, dirname, relative } from "node:path";
import { GitError, git, splitNul } from "../shared/git.ts";
import { isGlob, isUnknown, unmarked } from "./commands/call.ts";
import type { Excuse, Finding } from "./findings.ts";
import { entryAt, type Place, slashed } from "./paths/place.ts";

/** Of these files, those that a checkpoint holds. */
export type Holds = (paths: string[]) => Promise<string[] | undefined>;

/** Each check starts Git, so past this many a command is asked about instead. */
const MAX_CHECKS = 40;

const lines = (output: string) => output.split("\n").filter(Boolean);

async function isIgnored(path: string, root: string): Promise<boolean> {
	const pattern = slashed(relative(root, unmarked(path)));
	const sample = pattern.replace(/[*?]/g, "x");
	// With a slash, a pattern for folders also matches one that is not there yet.
	const spellings = /^(file|link)$/.test(entryAt(path) ?? "") ? [sample] : [sample, `${sample}/`];
	if (!(await git(root, ["check-ignore", "--", ...spellings], { accept: [1] }))) return false;
	return !isGlob(path) || !(await git(root, ["ls-files", "--", pattern, `${pattern}/*`]));
}

/** What would be lost. An empty list excuses the act. */
async function losses(excuse: Excuse, { root }: Place): Promise<string[]> {
	switch (excuse.kind) {
		case "ignored":
			return (await isIgnored(excuse.path, root)) ? [] : [excuse.path];
		case "held": {
			const args = [
				"status",
				"--porcelain",
				"--ignored",
				"--untracked-files=all",
				"--",
				`:(literal)${basename(excuse.path)}`,
			];
			return lines(await git(dirname(excuse.path), args));
		}
		case "noChanges": {
			const paths = excuse.paths.some(isUnknown) ? [] : excuse.paths;
			const args = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--", ...paths];
			// Bringing back a deleted file loses nothing.
			const changed = excuse.unstagedOnly ? /^.[^ D]/ : /[^ D]/;
			const records = splitNul(await git(excuse.cwd, args));
			return records.filter((record) => changed.test(record.slice(0, 2))).map((record) => record.slice(3));
		}
		case "nothingToClean":
			return lines(await git(excuse.cwd, ["clean", "-n", ...excuse.args])).map((line) =>
				line.replace(/^Would \w+ /, ""),
			);
		case "noCommitsLost": {
			const { cwd, target } = excuse;
			const branch = excuse.branch ?? (await git(cwd, ["symbolic-ref", "--short", "-q", "HEAD"], { accept: [1] }));
			const moved = branch ? `refs/heads/${branch}` : "HEAD";
			const kept = [target, `--exclude=${branch}`, "--branches", "--remotes", "--tags"];
			return lines(
				await git(cwd, ["log", "-20", "--format=commit %h %s", "--ignore-missing", moved, "--not", ...kept, "--"]),
			);
		}
	}
}

/** Drops the findings whose excuse holds, and names the work at stake in the others. */
export async function unexcused(findings: Finding[], place: Place, holds: Holds): Promise<Finding[]> {
	const files = findings.flatMap(({ unless }) => (unless?.kind === "held" ? unless.path : []));
	const held = new Set(files.length ? await holds(files) : []);
	const kept: Finding[] = [];
	let checks = 0;
	for (const found of findings) {
		const { unless } = found;
		if (unless?.kind === "held" && held.has(unless.path)) continue;
		if (!unless || ++checks > MAX_CHECKS) {
			kept.push(found);
			continue;
		}
		const lost = await losses(unless, place).catch((error) => {
			// Where Git cannot say, as outside a repository, nothing is known to be safe.
			if (error instanceof GitError) return undefined;
			throw error;
		});
		if (lost?.length !== 0) kept.push({ ...found, names: "path" in unless ? undefined : lost });
	}
	return kept;
}
