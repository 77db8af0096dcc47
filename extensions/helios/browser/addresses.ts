import { existsSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { projectRoot } from "../../shared/paths.ts";
import { isSecretFile } from "../../shared/secret-files.ts";

const LOCAL_HOST = /^(([\w-]+\.)*localhost|[\d.]+|\[[\da-f:]+\]|[\w-]+(?=:))(:\d+)?([/?#]|$)/i;
const SCHEME = /^[a-z][a-z\d+.-]+:(?!\d+([/?#]|$))/i;

/** Whether a `file:` address is a file of the project, links followed, and neither Git's own nor a secret one. */
export function isProjectFile(address: string, cwd: string): boolean {
	const url = new URL(address);
	if (url.host || /%2f|%5c|%00/i.test(url.pathname) || !existsSync(url)) return false;
	const path = realpathSync.native(fileURLToPath(url));
	const within = relative(realpathSync.native(projectRoot(cwd)), path);
	const isOutside = isAbsolute(within) || within.split(sep).some((part) => part === ".." || part === ".git");
	return !isOutside && !isSecretFile(path) && statSync(path).isFile();
}

/** Takes what a person would type: an address with or without its scheme, or the path of a page. */
export function addressOf(typed: string, cwd: string): string {
	const text = typed.trim();
	const isPath = /^(\.{0,2}[/\\]|[a-z]:[/\\])/i.test(text) || (text && existsSync(resolve(cwd, text)));
	const whole = SCHEME.test(text) ? text : `${LOCAL_HOST.test(text) ? "http" : "https"}://${text}`;
	const url = isPath ? pathToFileURL(resolve(cwd, text)) : URL.parse(whole);
	if (!url) throw new Error(`"${typed}" is not an address.`);
	if (url.protocol === "file:") {
		if (isProjectFile(url.href, cwd)) return url.href;
		throw new Error(`${url.href} is not one of the project's pages, and the browser opens no other files.`);
	}
	if (/^https?:$/.test(url.protocol) || url.href === "about:blank") return url.href;
	throw new Error(`The browser opens http, https and the project's files, not ${url.protocol} addresses.`);
}
