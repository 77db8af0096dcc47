// From a file on disk to what the index stores about it.
import { createHash } from "node:crypto";
import { lstatSync, readFileSync, realpathSync } from "node:fs";
import { dirname, sep } from "node:path";
import { messageOf } from "../../shared/text.ts";
import { onDisk } from "../../shared/tree/names.ts";
import { type Declaration, declarationsIn } from "../parse/declarations.ts";
import { grammarOfPath, grammarOfScript } from "../parse/languages.ts";
import { readerOf } from "../parse/parser.ts";
import type { Digest } from "./database.ts";
import { tokensIn } from "./words.ts";

const LARGEST_FILE = 4 * 1024 * 1024;
/** The mean length of a line from which a file is minified. Prose has paragraphs for lines. */
const MINIFIED_LINE = { code: 300, text: 2000 };
const SMALLEST_MINIFIED = 5000;

/** As the tree's store has it, which cannot be imported without Pi. */
export const blobId = (bytes: Buffer): string =>
	createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");

/** The same bytes declare other things under another grammar. */
export const keyOf = (path: string, id: string): string => `${id}${grammarOfPath(path) ?? ""}`;

/** Files come folder by folder, so remembering one folder saves most of the looking. */
let lastInside = "";

function isInside(root: string, folder: string): boolean {
	const name = `${root}/${folder}`;
	if (name !== lastInside && (realpathSync.native(onDisk(root, folder)) + sep).startsWith(root + sep))
		lastInside = name;
	return name === lastInside;
}

/** A file's bytes, or why it is skipped. A link is not read, nor what a linked folder has outside the project. */
export function readSource(root: string, path: string): Buffer | string {
	const file = onDisk(root, path);
	try {
		const stats = lstatSync(file);
		if (!stats.isFile() || !isInside(root, dirname(path))) return "unreadable";
		if (stats.size > LARGEST_FILE) return "very large";
		return /\.min\.(js|css)$|\.(js|css|ts)\.map$/.test(path) ? "minified" : readFileSync(file);
	} catch (error) {
		if (/^E(ACCES|PERM|BUSY|NOENT|NOTDIR|LOOP)$/.test((error as NodeJS.ErrnoException).code ?? "")) return "unreadable";
		throw error;
	}
}

const decoder = new TextDecoder();
export const decode = (bytes: Uint8Array): string => decoder.decode(bytes);

function isMinified(text: string, longestMean: number): boolean {
	let lines = 1;
	for (let at = text.indexOf("\n"); at >= 0 && lines * longestMean < text.length; at = text.indexOf("\n", at + 1))
		lines++;
	return text.length > SMALLEST_MINIFIED && lines * longestMean < text.length;
}

/** A file that was read, and whose content is not stored yet. */
export interface Source {
	path: string;
	key: string;
	bytes: Uint8Array;
}

export async function digest({ path, key, bytes }: Source): Promise<Digest> {
	const skip = (skipped: string) => ({ key, grammar: null, skipped, names: "", list: "", tokens: "" });
	// Git's own test.
	if (bytes.subarray(0, 8000).includes(0)) return skip("binary");
	const text = decode(bytes);
	const grammar = grammarOfPath(path) ?? grammarOfScript(text) ?? null;
	if (isMinified(text, grammar ? MINIFIED_LINE.code : MINIFIED_LINE.text)) return skip("minified");
	let found: Declaration[] = [];
	const reader = grammar && (await readerOf(grammar));
	try {
		if (reader) found = declarationsIn(reader, text);
	} catch (error) {
		// One file that breaks its parser must not stop the build.
		return skip(`not parsed (${messageOf(error)})`);
	}
	const names = found.map(({ name }) => `${name}\n`).join("");
	const list = found.map((it) => JSON.stringify([it.kind, it.container, it.signature, it.start, it.end])).join("\n");
	return { key, grammar, skipped: null, names, list, tokens: tokensIn(text) };
}

export async function digestAll(sources: Source[]): Promise<Digest[]> {
	const digests: Digest[] = [];
	for (const source of sources) digests.push(await digest(source));
	return digests;
}
