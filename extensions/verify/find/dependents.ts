// Which packages of a monorepo use which, as far as their manifests say.
import type { Folder } from "./folder.ts";

interface Links {
	name?: string;
	needs: string[];
}

const NODE_TABLES = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

/** Each of these names its dependencies first on a line, in a section's title, or first in a quoted string. */
const TEXT_MANIFESTS = {
	"Cargo.toml": /^\[package\][^[]*?^name\s*=\s*["'](.+?)["']/m,
	"pyproject.toml": /^\[(?:project|tool\.poetry)\][^[]*?^name\s*=\s*["'](.+?)["']/m,
	"go.mod": /^module\s+(\S+)/m,
	"pubspec.yaml": /^name:\s*(\w+)/m,
};
const NEEDS = /(?:^\s*(?:require\s+)?|dependencies\.|["'])([\w./-]+?)(?=\.workspace\b|[^\w./-])/gm;

function linksOf(folder: Folder): Links[] {
	const declared = folder.field("package.json", "name");
	const node = {
		name: typeof declared === "string" ? declared : undefined,
		needs: NODE_TABLES.flatMap((key) => Object.keys(folder.table("package.json", key))),
	};
	const others = Object.entries(TEXT_MANIFESTS).map(([file, pattern]) => {
		const text = folder.text(file);
		// A workspace's root lists every member without using it.
		const name = pattern.exec(text)?.[1];
		return { name, needs: name ? Array.from(text.matchAll(NEEDS), ([, need = ""]) => need) : [] };
	});
	return [node, ...others];
}

/** The paths of the `changed` packages, and of all that need one of them, directly or not. */
export function withDependents(packages: Folder[], changed: Iterable<string>): Set<string> {
	const links = new Map(packages.map((folder) => [folder.path, linksOf(folder)]));
	const affected = new Set(changed);
	// The set grows while it is walked.
	for (const path of affected) {
		for (const [kind, { name }] of links.get(path)?.entries() ?? []) {
			for (const [other, theirs] of links) if (name && theirs[kind]?.needs.includes(name)) affected.add(other);
		}
	}
	return affected;
}
