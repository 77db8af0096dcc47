// What a card says of a database.
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { canonical, isWithin, projectRoot } from "../../shared/paths.ts";
import { isSecretFile } from "../../shared/secret-files.ts";
import { reveal } from "../../shared/text.ts";
import type { Block } from "../../shared/ui/views.ts";
import { storeHome } from "../store.ts";
import { addressOf, ENGINE_NAMES, isLocal, type Source, type Target } from "./target.ts";

export type Field = (Block & { kind: "fields" })["rows"][number];

function fileWarning(path: string, cwd: string): string | undefined {
	if ([getAgentDir(), storeHome()].some((folder) => isWithin(path, canonical(folder))))
		return "This is one of Pi's or Pylon's own stores.";
	if (isSecretFile(path)) return "By its name, this file holds secrets.";
	if ((statSync(path, { throwIfNoEntry: false })?.nlink ?? 0) > 1)
		return "This file is a hard link, so it may be any database on this disk.";
	const root = canonical(projectRoot(cwd));
	if (isWithin(path, root) && !isWithin(canonical(homedir()), root)) return undefined;
	return /[\\/](\.[^\\/]+|Library|AppData|ProgramData|snap|secrets)[\\/]|^(\/private)?\/(etc|var\/(lib|db))\//.test(
		path,
	)
		? "This is where programs keep their own data, such as logins, cookies and history."
		: undefined;
}

/** Why connecting to it needs a second look, if it does. */
export function warningOf(target: Target, cwd: string): string | undefined {
	if (target.engine === "sqlite") return fileWarning(target.path, cwd);
	if (target.tls === "no-verify") return "The certificate is not checked, so another server could pose as this one.";
	return target.tls === "off" && !isLocal(target)
		? "Without TLS, the login and all data cross the network readable."
		: undefined;
}

export const warningBlocks = (...warnings: (string | false | undefined)[]): Block[] =>
	warnings.flatMap((text) => (text ? { kind: "text", tone: "warning", text } : []));

export const databaseField = (target: Target): Field => ({
	label: ENGINE_NAMES[target.engine],
	value: reveal(addressOf(target)),
});

export const accessOf = ({ readOnly }: Source): string => (readOnly ? "read-only" : "read and write");

export function targetFields(source: Source, target: Target): Field[] {
	const server = target.engine === "sqlite" ? undefined : target;
	const tls =
		server &&
		{ verify: `verified${server.ca ? ` against ${server.ca}` : ""}`, "no-verify": "not verified", off: "off" }[
			server.tls
		];
	const optional = { From: source.env && `$${source.env}`, TLS: tls, Options: server?.options };
	return [
		databaseField(target),
		...Object.entries(optional).flatMap(([label, value]) => (value ? { label, value: reveal(value) } : [])),
		{ label: "Access", value: accessOf(source), tone: source.readOnly ? undefined : "warning" },
	];
}
