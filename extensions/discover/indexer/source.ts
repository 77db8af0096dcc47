// From a file on disk to what the index stores about it.
import { closeSync, constants, openSync, readSync, realpathSync } from "node:fs";
import { dirname, sep } from "node:path";
import { codeOf, messageOf } from "../../shared/text.ts";
import { onDisk } from "../../shared/tree/names.ts";
import { type Declaration, declarationsIn } from "../parse/declarations.ts";
import { grammarOfPath, grammarOfScript } from "../parse/languages.ts";
import { readerOf } from "../parse/parser.ts";
import { skeleton } from "../parse/skeleton.ts";
import type { Digest } from "./database.ts";
import { mostlyDistinctWords, tokensIn } from "./words.ts";

const LARGEST_FILE = 4 * 1024 * 1024;
/** The mean length of a line from which a file is minified. Prose has paragraphs for lines. */
const MINIFIED_LINE = { code: 300, text: 2000 };
const SMALLEST_MINIFIED = 5000;
/** Generated code is often most of a project's declarations, and seldom what is sought. */
const GENERATED = /DO NOT EDIT|@generated|\bauto-?generated|automatically generated/i;
const UNREADABLE = /^E(ACCES|PERM|BUSY|NOENT|NOTDIR|ISDIR|LOOP|NXIO|AGAIN)$/;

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

/** One buffer serves every read, since a scan looks at most files only in passing. */
const shared = Buffer.allocUnsafeSlow(LARGEST_FILE + 1);

function readAll(file: Buffer): Buffer {
	const handle = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
	try {
		for (let size = 0; ; ) {
			const more = readSync(handle, shared, size, shared.length - size, null);
			if (more === 0) return shared.subarray(0, size);
			size += more;
		}
	} finally {
		closeSync(handle);
	}
}

/**
 * A file's bytes, which last until the next call, or why it is skipped. A link is not read, nor what a linked folder
 * has outside the project.
 */
export function readSource(root: string, path: string): Buffer | string {
	if (/\.min\.(js|css)$|\.(js|css|ts)\.map$/.test(path)) return "minified";
	try {
		if (!isInside(root, dirname(path))) return "unreadable";
		const bytes = readAll(onDisk(root, path));
		return bytes.length > LARGEST_FILE ? "very large" : bytes;
	} catch (error) {
		if (UNREADABLE.test(codeOf(error) ?? "")) return "unreadable";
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

export async function digest({ path, key, bytes }: Source, mayWait = false): Promise<Digest> {
	const skip = (skipped: string) => ({ key, grammar: null, skipped, names: "", unparsed: 0, list: "", tokens: "" });
	// Git's own test.
	if (bytes.subarray(0, 8000).includes(0)) return skip("binary");
	const text = decode(bytes);
	const grammar = grammarOfPath(path) ?? grammarOfScript(text) ?? null;
	if (isMinified(text, grammar ? MINIFIED_LINE.code : MINIFIED_LINE.text)) return skip("minified");
	const digested = { key, grammar, skipped: null, tokens: tokensIn(text) };
	if (mayWait && grammar && GENERATED.test(text.slice(0, 1000))) {
		const names = mostlyDistinctWords(skeleton(grammar, text)).map((word) => `${word}\n`);
		return { ...digested, names: names.join(""), unparsed: 1, list: "" };
	}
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
	return { ...digested, names, unparsed: 0, list };
}

export async function digestAll(sources: Source[]): Promise<Digest[]> {
	const digests: Digest[] = [];
	for (const source of sources) digests.push(await digest(source, true));
	return digests;
}
