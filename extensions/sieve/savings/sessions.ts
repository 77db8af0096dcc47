import { existsSync, statSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import {
	type FileEntry,
	migrateSessionEntries,
	parseSessionEntries,
	type SessionEntry,
	SessionManager,
} from "@earendil-works/pi-coding-agent";
import { pause } from "../../shared/pacer.ts";
import { oneLine, textOf } from "../../shared/text.ts";

const LARGEST_SESSION = 256 << 20;
const BYTES_PER_SLICE = 200_000;

export interface Recording {
	title: string;
	cwd: string;
	branch: SessionEntry[];
}

/** The session files at a path: the file itself, or those in and below a folder. */
export async function sessionFiles(path: string): Promise<string[]> {
	if (!existsSync(path)) return [];
	if (!statSync(path).isDirectory()) return [path];
	const names = await readdir(path, { recursive: true });
	return names.filter((name) => /\.jsonl(?:\.gz)?$/.test(name)).map((name) => join(path, name));
}

/** The last branch of a session. Opening the file with Pi would rewrite one that has an older format. */
export async function readRecording(path: string): Promise<Recording> {
	if (statSync(path).size > LARGEST_SESSION) throw new Error("it is over 256 MB");
	const stored = await readFile(path);
	const bytes = path.endsWith(".gz") ? await promisify(gunzip)(stored, { maxOutputLength: LARGEST_SESSION }) : stored;
	const entries: FileEntry[] = [];
	for (let start = 0, end = 0; start < bytes.length; start = end) {
		end = bytes.indexOf("\n", start + BYTES_PER_SLICE) + 1 || bytes.length;
		entries.push(...parseSessionEntries(bytes.toString("utf8", start, end)));
		await pause();
	}
	const [header] = entries;
	if (header?.type !== "session") throw new Error("it is not a Pi session");
	migrateSessionEntries(entries);
	const session = SessionManager.inMemory(header.cwd, undefined, entries);
	const branch = session.getBranch();
	const [prompt] = branch.flatMap((entry) =>
		entry.type === "message" && entry.message.role === "user" ? textOf(entry.message.content) : [],
	);
	return { title: oneLine(session.getSessionName() || prompt || basename(path)), cwd: session.getCwd(), branch };
}
