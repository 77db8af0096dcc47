import { readdirSync } from "node:fs";
import { posix } from "node:path";
import { withDependents } from "./dependents.ts";
import { ECOSYSTEMS, type Ecosystem } from "./ecosystems.ts";
import { Folder } from "./folder.ts";
import type { Declared } from "./scripts.ts";

export interface Check {
	/** Unique in the project, such as `test` or `packages/api:test`. */
	name: string;
	command: string;
	cwd: string;
	env?: Record<string, string>;
	before?: Declared["before"];
}

interface Found extends Declared {
	folder: Folder;
	ecosystem: Ecosystem;
}

/** A manifest in one of these is test data or someone else's code. */
const NOT_A_PACKAGE =
	/(^|\/)(node_modules|vendor|third[_-]party|(__)?fixtures?(__)?|test[_-]?data|examples?|templates?|\.\w+)(\/|$)/;
const MANIFEST = new RegExp(ECOSYSTEMS.map(({ manifest }) => manifest.source).join("|"));
const RUNS_TESTS = /^(tests?|verify|validate)\b/;

export const isManifest = (path: string): boolean => MANIFEST.test(path.slice(path.lastIndexOf("/") + 1));

function declaredIn(folder: Folder): Found[] {
	const names = readdirSync(folder.absolute);
	const found: Found[] = [];
	for (const ecosystem of ECOSYSTEMS.filter(({ manifest }) => names.some((name) => manifest.test(name)))) {
		const isReplaced = ({ name }: Declared) =>
			ecosystem.kind !== "scripts" && found.some((other) => other.ecosystem.kind === "tasks" && other.name === name);
		const checks = ecosystem.checks(folder).filter((check) => !isReplaced(check));
		found.push(...checks.map((check) => ({ ...check, folder, ecosystem })));
	}
	return found;
}

const covers = (outer: Found, inner: Found) =>
	outer.coversPackages &&
	outer.ecosystem === inner.ecosystem &&
	outer.name === inner.name &&
	inner.folder.lineage.slice(1).some(({ path }) => path === outer.folder.path);

/** The checks that a project declares, found from the paths of its files. */
export class ProjectChecks {
	readonly #byFolder = new Map<string, Found[]>();
	readonly #root: string;

	constructor(root: string, paths: Iterable<string>) {
		this.#root = root;
		const folders = new Set(["."]);
		for (const path of paths) if (isManifest(path)) folders.add(posix.dirname(path));
		for (const path of [...folders].filter((folder) => !NOT_A_PACKAGE.test(folder))) {
			this.#byFolder.set(path, declaredIn(new Folder(root, path)));
		}
	}

	/** Every check, also those that another one runs. */
	get each(): Check[] {
		return [...this.#byFolder.values()].flat().map((found) => this.#toCheck(found));
	}

	/** What checks the whole project. */
	get whole(): Check[] {
		return this.#withoutRepeats([...this.#byFolder.values()].flat());
	}

	/** What checks the packages that these files belong to, and their dependents. A file in none may affect any. */
	forPaths(paths: string[]): Check[] {
		const chosen = new Set<Found>();
		const packages = [...this.#byFolder.keys()].map((path) => new Folder(this.#root, path));
		const changed = paths.map((path) => this.#packageOf(path));
		for (const start of withDependents(packages, changed)) {
			const names = new Set<string>();
			// A package with no tests of its own is tested from above.
			for (let path = start; ; path = posix.dirname(path)) {
				const added = (this.#byFolder.get(path) ?? []).filter(({ name }) => !names.has(name));
				for (const found of added) {
					chosen.add(found);
					names.add(found.name);
				}
				if (path === "." || added.some(({ name }) => RUNS_TESTS.test(name))) break;
			}
			if (names.size === 0) return this.whole;
		}
		return chosen.size > 0 ? this.#withoutRepeats([...chosen]) : this.whole;
	}

	#packageOf(path: string): string {
		const folder = posix.dirname(path);
		return this.#byFolder.has(folder) ? folder : this.#packageOf(folder);
	}

	#withoutRepeats(all: Found[]): Check[] {
		const wide = all.filter(({ coversPackages }) => coversPackages);
		return all.filter((inner) => !wide.some((outer) => covers(outer, inner))).map((found) => this.#toCheck(found));
	}

	#toCheck({ name, command, env, before, folder, ecosystem }: Found): Check {
		const namesakes = this.#byFolder.get(folder.path)?.filter((other) => other.name === name) ?? [];
		const parts = [folder.path !== "." && folder.path, namesakes.length > 1 && ecosystem.name, name];
		return {
			name: parts.filter(Boolean).join(":"),
			command,
			before,
			cwd: folder.absolute,
			env: { ...ecosystem.env, ...env },
		};
	}
}
