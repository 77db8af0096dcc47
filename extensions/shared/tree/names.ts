// A file name is bytes. In one that is not UTF-8, each high byte stands as a lone surrogate, so that nothing is lost.
import { isUtf8 } from "node:buffer";

const ESCAPE = 0xdc00;
const escaped = (bytes: Buffer) =>
	String.fromCharCode(...[...bytes].map((byte) => (byte < 0x80 ? byte : ESCAPE + byte)));

/** The records of Git's `-z` output. */
export function decodeRecords(output: Buffer): string[] {
	if (isUtf8(output)) return output.toString().split("\0").slice(0, -1);
	const records = output.toString("latin1").split("\0").slice(0, -1);
	const decode = (part: Buffer) => (isUtf8(part) ? part.toString() : escaped(part));
	// Part by part, so that a folder is spelled the same way whatever the names inside it.
	return records.map((record) => record.replace(/[^/]+/g, (part) => decode(Buffer.from(part, "latin1"))));
}

function encodeName(name: string): Buffer {
	if (name.isWellFormed()) return Buffer.from(name);
	const encode = (unit: string) => (unit.isWellFormed() ? Buffer.from(unit) : Buffer.of(unit.charCodeAt(0) - ESCAPE));
	return Buffer.concat([...name].map(encode));
}

export const encodeRecords = (records: string[]): Buffer => encodeName(records.map((record) => `${record}\0`).join(""));

/** What to hand to `node:fs` for a path of a tree. */
export const onDisk = (root: string, path: string): Buffer => encodeName(`${root}/${path}`);

/** The folders above a path, from the outermost. */
export const parentsOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
