// Pylon as `npm pack` ships it, installed the way Pi installs a package.
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MANIFEST, ROOT } from "./home.ts";
import { scratch } from "./scratch.ts";

/**
 * Returns the installed package's folder, which lies under a `node_modules`. Its dependencies are the lock file's
 * production ones, copied from the checkout so that no test needs a registry. The optional ones are left out, as npm
 * sometimes does.
 */
export function packedPylon() {
	const folder = scratch("packed");
	const installed = join(folder, "node_modules", MANIFEST.name);
	const { packages } = JSON.parse(readFileSync(join(ROOT, "package-lock.json"), "utf8"));
	const npm = (...args) =>
		execFileSync("npm", [...args, "--ignore-scripts", "--offline", "--silent"], { cwd: folder, encoding: "utf8" });
	execFileSync("tar", ["-xzf", npm("pack", ROOT).trim()], { cwd: folder });
	cpSync(join(folder, "package"), installed, { recursive: true });
	for (const [path, { dev, peer, optional }] of Object.entries(packages)) {
		if (path && !dev && !peer && !optional) cpSync(join(ROOT, path), join(folder, path), { recursive: true });
	}
	return installed;
}
