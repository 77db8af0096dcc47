import { globSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { transformSync } from "oxc-transform";
import { expect, test } from "vitest";
import { OPTIONS } from "../../extensions/shared/compile/oxc.js";
import { MANIFEST, ROOT } from "../harness/home.ts";

const read = (path) => readFileSync(path, "utf8");

/** Each module that these load, at once or later, with what it imports. */
function graphOf(entries) {
	const graph = new Map(entries.map((path) => [path, []]));
	for (const [path, imports] of graph) {
		const { code } = transformSync(path, read(path), OPTIONS);
		for (const [, name] of code.matchAll(/^(?:import|export) (?:.* from )?"(.+)";$/gm)) imports.push(name);
		for (const [, name] of code.matchAll(/^(?!\s*(?:\/\/|\/?\*)).*\bimport\("(.+?)"\)/gm)) imports.push(name);
		for (const next of imports.filter((name) => name.startsWith(".")).map((name) => join(dirname(path), name))) {
			// Only an extension calls `capability`, which loads the host.
			if (!graph.has(next) && !next.endsWith("host.ts")) graph.set(next, []);
		}
	}
	return graph;
}

// In a checkout such an import works, and only an installed Pylon would show the fault.
test("no thread or process imports a package that only Pi supplies", () => {
	const folder = join(ROOT, "extensions");
	const served = globSync(join(folder, "helios/**/*.ts")).filter((path) => /^export \w+ serve\b/m.test(read(path)));
	const mains = ["discover/indexer/main.ts", "stateql/worker/main.ts", "helios/thread/entry.ts"];
	expect(served.length).toBeGreaterThan(2);
	const faults = [...graphOf([...served, ...mains.map((path) => join(folder, path))])].flatMap(([path, imports]) =>
		imports.filter((name) => name in MANIFEST.peerDependencies).map((name) => `${relative(folder, path)}: ${name}`),
	);
	expect(faults).toEqual([]);
});
