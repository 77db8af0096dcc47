// Prepares a checkout: finds a Node that Pi runs on, installs the dependencies, and hands that Node to npm scripts.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const [MAJOR, MINOR] = [22, 19];
const root = fileURLToPath(new URL("..", import.meta.url));
const cache = join(root, ".cache");
const link = join(root, "node_modules/.bin/node");
const stamp = join(root, "node_modules/.pylon-lock");
const quiet = { cwd: root, stdio: ["ignore", "ignore", "inherit"] };

const npm = (node, ...args) =>
	execFileSync(node, [process.env.npm_execpath, ...args, "--loglevel=error", "--no-audit", "--no-fund"], {
		...quiet,
		env: { ...process.env, PATH: dirname(node) + delimiter + process.env.PATH },
	});

function findNode() {
	const [major, minor] = process.versions.node.split(".").map(Number);
	if (major > MAJOR || (major === MAJOR && minor >= MINOR)) return process.execPath;

	const fromConda = join(cache, "conda/bin/node");
	const fromNpm = join(cache, "npm/node_modules/node/bin/node");
	const fetched = [fromConda, fromNpm].find(existsSync);
	if (fetched) return fetched;

	const shortfall = `Pi needs Node ${MAJOR}.${MINOR} and this is ${process.version}.`;
	// npm scripts get the fetched Node through a symbolic link, which Windows lets few users make.
	if (process.platform === "win32") {
		console.error(`${shortfall} Install a newer one.`);
		process.exit(1);
	}
	console.error(`${shortfall} Fetching one into .cache/ ...`);
	if (spawnSync("micromamba", ["--version"]).status === 0) {
		const options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"];
		execFileSync("micromamba", ["create", ...options, "-p", join(cache, "conda"), `nodejs>=${MAJOR}.${MINOR}`], quiet);
		return fromConda;
	}
	mkdirSync(join(cache, "npm"), { recursive: true });
	writeFileSync(join(cache, "npm/package.json"), JSON.stringify({ allowScripts: { node: true } }));
	npm(process.execPath, "install", "--prefix", join(cache, "npm"), "--ignore-scripts=false", "node@24");
	return fromNpm;
}

const node = realpathSync(findNode());
const lock = createHash("sha256")
	.update(readFileSync(join(root, "package-lock.json")))
	.digest("hex");
if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== lock) {
	console.error("Installing dependencies ...");
	npm(node, "ci", "--ignore-scripts", "--include=dev");
	writeFileSync(stamp, lock);
}
if (node.startsWith(realpathSync(root)) && !existsSync(link)) {
	rmSync(link, { force: true });
	symlinkSync(node, link);
}
