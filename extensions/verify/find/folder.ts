import { existsSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { parse } from "jsonc-parser";

/** A folder of the project, as the table of ecosystems sees it. */
export class Folder {
	readonly #root: string;
	/** From the project's root, which is ".". */
	readonly path: string;

	constructor(root: string, path: string) {
		this.#root = root;
		this.path = path;
	}

	get absolute(): string {
		return join(this.#root, this.path);
	}

	/** This folder, then each one above it up to the project's root. */
	get lineage(): Folder[] {
		return this.path === "." ? [this] : [this, ...new Folder(this.#root, posix.dirname(this.path)).lineage];
	}

	has(...names: string[]): boolean {
		return names.some((name) => existsSync(join(this.absolute, name)));
	}

	/** The text of those of the files that exist. */
	text(...names: string[]): string {
		const files = names.map((name) => join(this.absolute, name));
		const present = files.filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
		return present.map((file) => new TextDecoder().decode(readFileSync(file))).join("\n");
	}

	/** The value under `key` in a JSON file. The parser gets past mistakes, which the check itself then reports. */
	field(name: string, key: string): unknown {
		return parse(this.text(name))?.[key];
	}

	table(name: string, key: string): Record<string, unknown> {
		const table = this.field(name, key);
		return table && typeof table === "object" ? { ...table } : {};
	}

	/** The relative path to `name` here or in the nearest folder above that has it. */
	reach(name: string): string | undefined {
		const depth = this.lineage.findIndex((folder) => folder.has(name));
		return depth < 0 ? undefined : `${"../".repeat(depth) || "./"}${name}`;
	}
}
