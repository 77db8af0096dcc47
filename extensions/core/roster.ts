import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Bus } from "../shared/bus.ts";
import type { Description } from "../shared/contract/core.ts";
import type { SettingsTable } from "../shared/settings/settings.ts";

export const PACKAGE_ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const manifest = (): { version: string; pi: { extensions: string[] } } =>
	JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));

export interface Member {
	/** Its folder's name. */
	name: string;
	title: string;
	/** Absent when it is switched off. */
	description?: Description;
}

/** Every capability in the package, in the order they load. */
export function roster(bus: Bus): Promise<Member[]> {
	const names = manifest().pi.extensions.map((path) => basename(dirname(path)));
	return Promise.all(
		names.map(async (name) => {
			const description = await bus.ask(`describe.${name}`);
			return { name, title: description?.title ?? name.replace(/^./, (first) => first.toUpperCase()), description };
		}),
	);
}

export const allSettings = (members: Member[]): SettingsTable =>
	Object.assign({}, ...members.map(({ description }) => description?.settings));
