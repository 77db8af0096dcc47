import { globSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { expect, test } from "vitest";
import { compile } from "../../extensions/shared/compile/in-pi.ts";
import { only, ROOT } from "../harness/home.ts";
import { startPi } from "../harness/rpc.ts";
import { scratch } from "../harness/scratch.ts";

test("every module compiles to a body whose names are all bound", () => {
	for (const path of globSync("extensions/**/*.ts", { cwd: ROOT })) {
		const filename = join(ROOT, path);
		const code = compile({ source: readFileSync(filename, "utf8"), filename });
		expect(code, path).toBeDefined();
		new Script(`(async () => { ${code}\n})`, { filename });
		const unbound = code.match(/__vite_\w+/g).filter((name) => !code.includes(`const ${name} =`));
		expect(unbound, path).toEqual([]);
	}
	expect(compile({ source: "const = 1", filename: "broken.ts" })).toBeUndefined();
});

test.each([
	["Oxc", {}, true],
	["Babel, with JITI_SOURCE_MAPS", { JITI_SOURCE_MAPS: "1" }, false],
])("what loads on first use is compiled by %s", async (_name, env, isOxc) => {
	const TMPDIR = scratch();
	const pi = await startPi({ packages: [only("core")], env: { ...env, TMPDIR } });
	expect(await pi.command("/pylon changelog")).toContain("Pylon 0.");
	const cached = readdirSync(join(TMPDIR, "jiti")).find((name) => name.startsWith("core-changelog"));
	expect(readFileSync(join(TMPDIR, "jiti", cached), "utf8").includes("__vite_ssr_exports__")).toBe(isOxc);
});
