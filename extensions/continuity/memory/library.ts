import { isUtf8 } from "node:buffer";
import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_DIR_NAME } from "@earendil-works/pi-coding-agent";
import { projectRoot } from "../../shared/paths.ts";
import { repositoryKey } from "../../shared/repository-key.ts";
import { storePath } from "../../shared/store-path.ts";
import { messageOf } from "../../shared/text.ts";
import { type NoteContent, parseNote } from "./note.ts";

const MOST_BYTES = 32 * 1024;
const MOST_NOTES = 10_000;

/** `repository` notes came with the project's files, so anyone may have written them. */
export type Shelf = "user" | "project" | "repository";

export interface Note extends NoteContent {
	/** Such as `project/migrations`. */
	id: string;
	shelf: Shelf;
	path: string;
}

export interface Library {
	notes: Note[];
	/** Each names a file that is not being used, and why. */
	problems: string[];
}

export const shelvesOf = (cwd: string): Record<Shelf, string> => ({
	user: storePath("notes", "user"),
	project: storePath("notes", "projects", repositoryKey(cwd)),
	repository: join(projectRoot(cwd), CONFIG_DIR_NAME, "notes"),
});

function readNote(path: string): NoteContent {
	const bytes = readFileSync(path);
	if (!isUtf8(bytes)) throw new Error("it is not UTF-8 text");
	return parseNote(new TextDecoder().decode(bytes));
}

/** A reader of all the notes. It parses only the files that have changed, and returns the same object if none has. */
export function trackLibrary(cwd: string): () => Library {
	const shelves = Object.entries(shelvesOf(cwd)) as [Shelf, string][];
	let parsed = new Map<string, Note | string>();
	let library: Library = { notes: [], problems: [] };

	return () => {
		const next = new Map<string, Note | string>();
		const attempt = (path: string, action: () => void) => {
			try {
				action();
			} catch (error) {
				next.set(path, `${path} is ignored: ${messageOf(error)}.`);
			}
		};
		function load(shelf: Shelf, name: string, path: string) {
			// A repository's link could lead to any file of the user's.
			const stats = shelf === "repository" ? lstatSync(path) : statSync(path);
			if (!stats.isFile() || stats.size > MOST_BYTES)
				throw new Error(`it is not a plain file of ${MOST_BYTES / 1024} KiB or less`);
			const stamp = `${path} ${stats.size} ${stats.ctimeMs}`;
			next.set(stamp, parsed.get(stamp) ?? { ...readNote(path), id: `${shelf}/${name.slice(0, -3)}`, shelf, path });
		}
		for (const [shelf, folder] of shelves) {
			attempt(folder, () => {
				const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^[^.].*\.md$/i.test(name)) : [];
				if (names.length > MOST_NOTES) throw new Error(`it holds more than ${MOST_NOTES} notes`);
				for (const name of names.sort()) attempt(join(folder, name), () => load(shelf, name, join(folder, name)));
			});
		}
		if (next.size !== parsed.size || [...next].some(([stamp, item]) => parsed.get(stamp) !== item)) {
			const items = [...next.values()];
			library = {
				notes: items.filter((item) => typeof item !== "string"),
				problems: items.filter((item) => typeof item === "string"),
			};
		}
		parsed = next;
		return library;
	};
}
