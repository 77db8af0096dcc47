import { isUtf8 } from "node:buffer";
import { applyEdits, getNodeValue, modify, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";

export const FORMAT_VERSION = 1;
export const MAX_BYTES = 256 * 1024;
const BOM = "\ufeff";

/** One setting as a file spells it. `{ "ui": { "bell": true } }` and `{ "ui.bell": true }` have the same `key`. */
export interface Assignment {
	key: string;
	path: string[];
	value: unknown;
}

export const sameKey = (one: string, other: string): boolean => one.toLowerCase() === other.toLowerCase();

/** Reads a settings file: JSON, with comments and trailing commas allowed. Throws the cause if it is broken. */
export function parseDocument(bytes: Buffer): Assignment[] {
	if (!isUtf8(bytes)) throw new Error("it is not UTF-8 text");
	const text = new TextDecoder().decode(bytes);
	const errors: ParseError[] = [];
	const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
	if (errors[0]) {
		const before = text.slice(0, errors[0].offset);
		const lastKey = [...before.matchAll(/"([^"\n]{1,80})"\s*:/g)].at(-1)?.[1];
		const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
		throw new Error(
			`${cause.toLowerCase()} on line ${before.split("\n").length}${lastKey ? `, after "${lastKey}"` : ""}`,
		);
	}
	if (root && root.type !== "object") throw new Error(`expected an object of settings, found ${root.type}`);

	const assignments: Assignment[] = [];
	for (const { children: [name, node] = [] } of root?.children ?? []) {
		if (!name || !node) continue;
		const value = getNodeValue(node);
		if (node.type === "object" && !name.value.includes(".")) {
			for (const inner of Object.keys(value)) {
				assignments.push({ key: `${name.value}.${inner}`, path: [name.value, inner], value: value[inner] });
			}
		} else if (!sameKey(name.value, "version")) {
			assignments.push({ key: name.value, path: [name.value], value });
		} else if (Number(value) !== FORMAT_VERSION) {
			throw new Error(`its "version" is ${JSON.stringify(value)} and this Pylon reads ${FORMAT_VERSION}`);
		}
	}
	return assignments;
}

/** The file's text with one key set, or removed for `undefined`. Its other keys, BOM and line endings stay. */
export function editDocument(bytes: Buffer | undefined, key: string, value: unknown): string {
	const original = bytes?.toString() ?? "";
	const spellings = parseDocument(bytes ?? Buffer.of()).filter((assignment) => sameKey(assignment.key, key));
	if (spellings.length > 1) throw new Error(`it sets "${key}" twice`);
	const bom = original.startsWith(BOM) ? BOM : "";
	const text = original.trim() ? original.slice(bom.length) : `{\n\t"version": ${FORMAT_VERSION}\n}\n`;
	const indent = /^ +(?=")/m.exec(text)?.[0];
	const formattingOptions = { insertSpaces: Boolean(indent), tabSize: indent?.length ?? 4 };
	const edited = bom + applyEdits(text, modify(text, spellings[0]?.path ?? [key], value, { formattingOptions }));
	// Never replace a readable file with one that is not.
	parseDocument(Buffer.from(edited));
	return edited;
}
