import type { Entry } from "./types.ts";

/** Git records only whether a file is executable, so each tree holds the other permissions in a file of this name. */
export const MODES_FILE = ".pylon-modes";

/** The mode of an entry that names a commit. Git expects no object behind it, which suits a skipped file. */
export const SKIPPED_MODE = "160000";

export interface Modes {
	umask: number;
	/** The files whose permissions are not what the umask gives. */
	unusual: Map<string, number>;
}

export const usualMode = (umask: number, executable: boolean): number => (executable ? 0o777 : 0o666) & ~umask;

export const modesText = ({ umask, unusual }: Modes): string =>
	JSON.stringify({ version: 1, umask, unusual: [...unusual].sort(([one], [other]) => (one < other ? -1 : 1)) });

export function parseModes(text: string): Modes {
	const { umask, unusual } = JSON.parse(text) as { umask: number; unusual: [string, number][] };
	return { umask, unusual: new Map(unusual) };
}

export function toEntry(path: string, gitMode: string, id: string, modes: Modes): Entry | undefined {
	if (gitMode === "000000") return undefined;
	if (gitMode === SKIPPED_MODE) return { kind: "skipped", id };
	if (gitMode === "120000") return { kind: "link", id };
	return { kind: "file", id, mode: modes.unusual.get(path) ?? usualMode(modes.umask, gitMode === "100755") };
}

export const sameEntry = (one?: Entry, other?: Entry): boolean =>
	one?.kind === other?.kind && one?.id === other?.id && one?.mode === other?.mode;
