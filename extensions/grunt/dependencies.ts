// What the project's tests need and no tree holds. A worktree gets links to it.

import { existsSync, globSync, readFileSync, statSync } from "node:fs";
import { copyFile, mkdir, readdir, readlink, symlink } from "node:fs/promises";
import { basename, delimiter, dirname, join, normalize, relative, resolve } from "node:path";
import { git, splitNul } from "../shared/git.ts";
import { isWithin } from "../shared/paths.ts";
import { isEnvFile } from "../shared/secret-files.ts";

const DEPENDENCIES =
	/^(node_modules|\.?venv.*|\.?env|vendor|deps|Pods|bower_components|\.bundle|\.dart_tool|\.yarn|\.pnp\..*)$/;
/** Tools write to these, so each worktree makes its own. */
const CACHES = /^\.(cache|tmp|vite|vite-temp|vitest)$/;

/** The ignored dependency folders and `.env` files, by their paths in the project. */
export async function findDependencies(root: string, signal: AbortSignal): Promise<string[]> {
	const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
	const ignored = splitNul(await git(root, args, { here: true, signal })).map((path) => path.replace(/\/$/, ""));
	const wanted = ignored.filter(
		(path) => DEPENDENCIES.test(basename(path)) || isEnvFile(path) || path.endsWith(".yarn/cache"),
	);
	// A folder that ignores its own content, as a virtual environment does, is listed along with that content.
	return wanted.filter((path) => !wanted.some((other) => path.startsWith(`${other}/`)));
}

/** Windows lets few users make a symbolic link. There a folder gets a junction, and a file is copied. */
function link(target: string, path: string): Promise<void> {
	const isCopied = process.platform === "win32" && statSync(target, { throwIfNoEntry: false })?.isFile();
	return isCopied ? copyFile(target, path) : symlink(target, path, "junction");
}

/**
 * Fills `node_modules` package by package. One link to the whole folder would lead the links of a workspace back to
 * the parent's source, and the checks would test that instead of the worker's.
 */
async function linkPackages(from: string, to: string, roots: { parent: string; own: string }): Promise<void> {
	await mkdir(to, { recursive: true });
	const entries = (await readdir(from, { withFileTypes: true })).filter(({ name }) => !CACHES.test(name));
	await Promise.all(
		entries.map(async (entry) => {
			const [source, path] = [join(from, entry.name), join(to, entry.name)];
			if (entry.isDirectory() && /^(@|\.bin$)/.test(entry.name)) return linkPackages(source, path, roots);
			if (!entry.isSymbolicLink()) return link(source, path);
			const target = resolve(from, await readlink(source));
			const isOwn = isWithin(target, roots.parent);
			return link(isOwn ? join(roots.own, relative(roots.parent, target)) : target, path);
		}),
	);
}

export async function linkDependencies(parent: string, own: string, paths: string[]): Promise<void> {
	for (const path of paths) {
		const [from, to] = [join(parent, path), join(own, path)];
		if (!existsSync(from) || existsSync(to)) continue;
		await mkdir(dirname(to), { recursive: true });
		if (basename(path) === "node_modules") await linkPackages(from, to, { parent, own });
		else await link(from, to);
	}
}

/** The folders of the project from which a virtual environment imports, as `pip install -e` arranges. */
function editableFolders(environment: string, parent: string): string[] {
	const files = globSync("{lib/*,Lib}/site-packages/{*.pth,__editable__*finder.py}", { cwd: environment });
	const folders = files.flatMap((file) => {
		const text = readFileSync(join(environment, file), "utf8");
		if (file.endsWith(".pth")) return text.split(/\r?\n/);
		const mapping = /^MAPPING.*/m.exec(text)?.[0] ?? "";
		return Array.from(mapping.matchAll(/': '([^']+)'/g), ([, path = ""]) => dirname(path));
	});
	// Python doubles the backslashes of a Windows path.
	return folders.map(normalize).filter((folder) => isWithin(folder, parent) && !isWithin(folder, environment));
}

/** What makes tools use the worktree's source, and leave the linked dependencies alone. */
export function environmentFor(parent: string, own: string, paths: string[]): Record<string, string> {
	const environments = paths.map((path) => join(parent, path)).filter((path) => existsSync(join(path, "pyvenv.cfg")));
	const sources = environments
		.flatMap((environment) => editableFolders(environment, parent))
		.map((folder) => join(own, relative(parent, folder)));
	return {
		pnpm_config_verify_deps_before_run: "false",
		...(environments.length > 0 && { UV_NO_SYNC: "1" }),
		...(sources.length > 0 && { PYTHONPATH: [...sources, process.env.PYTHONPATH ?? []].flat().join(delimiter) }),
	};
}
