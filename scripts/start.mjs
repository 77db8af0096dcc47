// npm start -- [DIR] [Pi's options]: opens Pi with this checkout loaded.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join, resolve } from "node:path";

const root = resolve(import.meta.dirname, "..");
const args = process.argv.slice(2);
const folder = args[0] === undefined || args[0].startsWith("-") ? "." : args.shift();
// npm runs scripts in the package's root, and says in INIT_CWD where the user was.
const cwd = resolve(process.env.INIT_CWD ?? ".", folder);

if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
	console.error(`${cwd} is not a folder. Usage: npm start -- [DIR] [Pi's options]`);
	process.exit(2);
}

// npm's variables and PATH entries describe this checkout, and would mislead the commands run in the user's project.
for (const name of Object.keys(process.env)) if (/^(npm_|INIT_CWD$|NODE$)/.test(name)) delete process.env[name];
process.env.PATH = process.env.PATH.replace(/^.*node-gyp-bin[:;]/, "");

const pi = join(root, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");
process.exit(spawnSync(process.execPath, [pi, "-e", root, ...args], { cwd, stdio: "inherit" }).status ?? 1);
