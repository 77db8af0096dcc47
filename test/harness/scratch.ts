// Throwaway folders and repositories, and the clean-up of whatever a test started.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

let root;
const stoppers = [];

/** Not under the temp directory, which Guard and the sandbox treat as disposable. */
export function scratch(name = "folder") {
	root ??= realpathSync(mkdtempSync(join(homedir(), ".pylon-scratch-")));
	return mkdtempSync(join(root, `${name}-`));
}

export function removeScratch() {
	if (root && !process.env.KEEP) rmSync(root, { recursive: true, force: true, maxRetries: 5 });
	root = undefined;
}
process.on("exit", removeScratch);

/** Has `stop` called when the current test ends. */
export const stopLater = (stop) => stoppers.push(stop);

export async function stopStarted() {
	for (const stop of stoppers.splice(0).reverse()) await stop();
}

export function writeFiles(folder, files) {
	for (const [path, content] of Object.entries(files)) {
		mkdirSync(dirname(join(folder, path)), { recursive: true });
		writeFileSync(join(folder, path), content);
	}
	return folder;
}

export const git = (cwd, ...args) =>
	execFileSync("git", ["-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0", ...args], {
		cwd,
		encoding: "utf8",
		maxBuffer: 1 << 28,
		stdio: "pipe",
		env: { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null" },
	});

export function makeRepo(files = { "README.md": "# sample\n" }, folder = scratch("repo")) {
	writeFiles(folder, files);
	git(folder, "init", "-q", "-b", "main");
	git(folder, "add", "-A");
	git(folder, "commit", "-qm", "Start");
	return folder;
}
