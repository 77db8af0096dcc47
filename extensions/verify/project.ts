import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Host, load } from "../shared/capability.ts";
import { openSettings, type Settings } from "../shared/settings/settings.ts";
import type { WorkingTree } from "../shared/tree/working-tree.ts";
import type { Check, ProjectChecks } from "./find/checks.ts";
import { isProse } from "./prose.ts";
import { SETTINGS } from "./settings.ts";

export type CheckList = Pick<ProjectChecks, "each" | "whole" | "forPaths">;

/** What Verify asks of the project's files. A tree is `undefined` in a folder that gets no identity. */
export class Project {
	readonly tree: WorkingTree;
	readonly settings: Settings<typeof SETTINGS>;
	/** Files that the checks themselves write on every run. */
	readonly outputs = new Set<string>();

	constructor(host: Host, tree: WorkingTree) {
		this.tree = tree;
		this.settings = openSettings(host, SETTINGS);
	}

	async checks(tree: string | undefined, root = this.tree.root): Promise<CheckList> {
		const { store } = this.tree;
		const own = (await this.settings.get())["verify.checks"];
		if (own) {
			const checks = [...new Set(own)].map((command): Check => ({ name: command, command, cwd: root }));
			return { each: checks, whole: checks, forPaths: () => checks };
		}
		const { isManifest, ProjectChecks } = await load(() => import("./find/checks.ts"));
		return new ProjectChecks(root, tree ? (await store.entries(tree, isManifest)).keys() : []);
	}

	async declaresChecks(tree: string | undefined): Promise<boolean> {
		// The root alone mostly settles it, without listing every file.
		return (await this.checks(undefined)).whole.length > 0 || (await this.checks(tree)).whole.length > 0;
	}

	/** The files other than prose that differ, or nothing when the older tree is no longer stored. */
	async changedCode(from: string, to: string): Promise<string[] | undefined> {
		if (!(await this.tree.store.has(from))) return undefined;
		return (await this.tree.store.changes(from, to)).map(({ path }) => path).filter((path) => !isProse(path));
	}

	/** Of files that changed while checks ran, those that may be their output. A tracked one is the user's doing. */
	async untracked(paths: string[]): Promise<string[]> {
		if (paths.length === 0) return [];
		const listed = await this.tree.list();
		return paths.filter((path) => !listed.get(path));
	}

	async uncommittedCode(): Promise<string[]> {
		const { root } = this.tree;
		if (!existsSync(join(root, ".git"))) return [];
		const { git, splitNul } = await load(() => import("../shared/git.ts"));
		const args = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
		const records = splitNul(await git(root, args, { here: true, accept: [128] }));
		return records.map((record) => record.slice(3)).filter((path) => !isProse(path));
	}
}
