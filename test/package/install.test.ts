// The package as users get it: outside the checkout, with no dev dependencies, peers or install scripts.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MANIFEST, makeWorld, ROOT } from "../harness/home.ts";
import { packedPylon } from "../harness/packed.ts";
import { runPi, startPi } from "../harness/rpc.ts";

test("the tarball installs through the pi program, and every capability runs from it", async () => {
	const installed = packedPylon();
	expect(existsSync(join(installed, "../../@earendil-works"))).toBe(false);
	expect(readdirSync(installed)).not.toContain("scripts");

	const world = await makeWorld({ packages: [] });
	expect(await runPi(world, "install", installed)).toMatchObject({ code: 0 });
	const pi = await startPi({ world });
	expect(await pi.command("/pylon")).not.toContain("Off in pi config");
	expect(await pi.command("/pylon changelog")).toContain(MANIFEST.version);
	expect(await pi.command("/pylon settings ui.bell on")).toBe("ui.bell = true (user)");
	const { commands } = await pi.send({ type: "get_commands" });
	for (const { name } of commands.filter(({ sourceInfo }) => sourceInfo.path.startsWith(installed))) {
		expect(await pi.command(`/${name} help`)).toMatch(new RegExp(`^/${name}\n/${name} `));
	}
	expect(pi.stderr()).toBe("");
}, 120_000);

test("installing runs no script of Pylon's or of a dependency", () => {
	expect(Object.keys(MANIFEST.scripts).filter((name) => /install|prepare|pack/.test(name))).toEqual([]);
	const { packages } = JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8"));
	const shipped = Object.entries(packages).filter(([, { dev, peer, devOptional }]) => !dev && !peer && !devOptional);
	expect(shipped.filter(([, { hasInstallScript }]) => hasInstallScript).map(([path]) => path)).toEqual([]);
});
