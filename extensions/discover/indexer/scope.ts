import picomatch from "picomatch";
import type { Catalog, ProjectFile } from "./catalog.ts";

const VENDORED =
	/(^|\/)(_?vendor(ed)?|third[_-]?party|node_modules|site-packages|dist|generated)\/|[._](pb|pb2|gen|generated)\.\w+$/i;
const TEST =
	/(^|\/)(tests?|__tests__|specs?|testdata|fixtures?|(__)?mocks(__)?|examples?|e2e)\/|(^|\/)(test_[^/]*|conftest\.py)$|([._-](test|spec|unittest)|[a-z]Tests?)\.\w+$/;

/** Source ranks above tests, and tests above vendored and generated code. */
export const standingOf = (path: string): number => (VENDORED.test(path) ? 2 : TEST.test(path) ? 1 : 0);

/** The files under a folder, at a path, or matched by a glob. */
export function filesWithin(catalog: Catalog, readings?: string[]): ProjectFile[] {
	const all = [...catalog.files.values()];
	if (!readings) return all;
	for (const reading of readings) {
		const found = all.filter(({ path }) => !reading || path === reading || path.startsWith(`${reading}/`));
		if (found.length > 0 || !reading) return found;
	}
	for (const glob of readings.filter((reading) => /[*?{[]/.test(reading))) {
		const isMatch = picomatch([glob, `${glob}/**`], { dot: true, basename: !glob.includes("/") });
		const found = all.filter(({ path }) => isMatch(path));
		if (found.length > 0) return found;
	}
	throw new Error(`No file of the project is at "${readings[0]}". Ignored files are not indexed: use grep for those.`);
}

export const byPath = (one: ProjectFile, other: ProjectFile): number =>
	one.path.length - other.path.length || (one.path < other.path ? -1 : Number(one.path > other.path));
