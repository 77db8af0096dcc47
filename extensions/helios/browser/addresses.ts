import { existsSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { resolveToolPath } from "../../shared/file-changes.ts";
import { isSecretFile } from "../../shared/secret-files.ts";

export interface Project {
	root: string;
	/** Where a relative path starts. */
	cwd: string;
}

const PATH_START = /^(\.{0,2}|~|[a-z]:)[/\\]/i;
const LOCAL_HOST = /^(([\w-]+\.)*localhost|[\d.]+|\[[\da-f:]+\]|[\w-]+(?=:))(:\d+)?([/?#]|$)/i;
const SCHEME = /^[a-z][a-z\d+.-]+:(?!\d+([/?#]|$))/i;

/** Whether a `file:` address is a file of the project, links followed, and neither Git's own nor a secret one. */
export function isProjectFile(address: string, { root }: Project): boolean {
	const url = new URL(address);
	if (url.host || /%2f|%5c|%00/i.test(url.pathname) || !existsSync(url)) return false;
	const path = realpathSync.native(fileURLToPath(url));
	const within = relative(realpathSync.native(root), path);
	const isOutside = isAbsolute(within) || within.split(sep).some((part) => part === ".." || part === ".git");
	return !isOutside && !isSecretFile(path) && statSync(path).isFile();
}

/** The path of a page, which may have a query or a fragment after it. */
function fileAddress(text: string, cwd: string): URL | undefined {
	if (!text || /^[a-z]+:\/\//i.test(text)) return undefined;
	const [, bare = "", rest = ""] = /^([^?#]*)(.*)$/s.exec(text) ?? [];
	const urlOf = (path: string) => pathToFileURL(resolveToolPath(path, cwd));
	// To look for a file on another host, Windows would log in there.
	const exists = (path: string) => path && !urlOf(path).host && existsSync(urlOf(path));
	if (exists(text)) return urlOf(text);
	return exists(bare) || PATH_START.test(text) ? new URL(rest, urlOf(bare)) : undefined;
}

/** Takes what a person would type: an address with or without its scheme, or the path of a page. */
export function addressOf(typed: string, project: Project): string {
	const text = typed.trim();
	const whole = SCHEME.test(text) ? text : `${LOCAL_HOST.test(text) ? "http" : "https"}://${text}`;
	const url = fileAddress(text, project.cwd) ?? URL.parse(whole);
	if (!url) throw new Error(`"${typed}" is not an address.`);
	if (url.protocol === "file:") {
		if (isProjectFile(url.href, project)) return url.href;
		throw new Error(`${url.href} is not one of the project's pages, and the browser opens no other files.`);
	}
	if (/^https?:$/.test(url.protocol) || url.href === "about:blank") return url.href;
	throw new Error(`The browser opens http, https and the project's files, not ${url.protocol} addresses.`);
}
