// Masks text that arrives in pieces, or that Pi has cut.
import { createReadStream, createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { entryAt } from "../paths/place.ts";

const MAX_HELD = 1 << 18;
const MAX_KEY = 1 << 14;

/** Holds back an unfinished line, and an unfinished private key, so that no secret is cut in two. */
export function lineMasker(mask: (text: string) => string): { write(piece: string): string; end(): string } {
	let held = "";
	const release = (length: number) => {
		const ready = held.slice(0, length);
		held = held.slice(length);
		return ready && mask(ready);
	};
	return {
		write(piece) {
			held += piece;
			const lineEnd = Math.max(held.lastIndexOf("\n"), held.lastIndexOf("\r")) + 1;
			const key = held.lastIndexOf("-----BEGIN", lineEnd);
			const inKey = key >= 0 && held.length - key < MAX_KEY && !held.slice(key, lineEnd).includes("-----END");
			if (inKey) return release(held.lastIndexOf("\n", key) + 1);
			return release(lineEnd || (held.length > MAX_HELD ? held.lastIndexOf(" ") + 1 || held.length : 0));
		},
		end: () => release(held.length),
	};
}

const CUT = /…\d+ (?:chars|tokens) truncated…/;
const CUT_WORDS = new RegExp(`[^\\s"']{0,400}(${CUT.source})[^\\s"']{0,400}`);
const OUTPUT_FILE = /Full output: (.+[\\/]pi-(?:bash|powershell|mcp|codemode)-\w+\.(?:log|txt))(?:\]| \()/g;

/** Pi cuts the middle out of a long MCP result before Guard sees it, and half a secret cannot be recognised. */
export const withoutCutWords = (text: string): string => (CUT.test(text) ? text.replace(CUT_WORDS, "$1") : text);

/** Masks the file in which Pi saved a long output. Its name is in the text even when the command timed out. */
export async function maskOutputFile(output: string, mask: (text: string) => string): Promise<void> {
	const path = [...output.slice(-2000).matchAll(OUTPUT_FILE)].at(-1)?.[1];
	if (!path || path !== join(tmpdir(), basename(path)) || entryAt(path) !== "file") return;
	const draft = `${path}.masked`;
	const masker = lineMasker(mask);
	try {
		await pipeline(
			createReadStream(path, "utf8"),
			async function* (pieces) {
				for await (const piece of pieces) yield masker.write(piece);
				yield masker.end();
			},
			createWriteStream(draft, { mode: 0o600, flags: "wx" }),
		);
		await rename(draft, path);
	} catch (error) {
		await Promise.all([path, draft].map((file) => rm(file, { force: true })));
		throw error;
	}
}
