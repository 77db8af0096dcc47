import * as fc from "fast-check";
import { expect, test } from "vitest";
import { editDocument, parseDocument } from "../../../extensions/shared/settings/document.ts";

const read = (text) =>
	Object.fromEntries(parseDocument(Buffer.from(text)).map(({ key, value }) => [key, structuredClone(value)]));

test.each([
	["plain", '{"ui.bell": true}'],
	["a BOM and CRLF", '\ufeff{\r\n  "version": 1,\r\n  "ui.bell": true\r\n}\r\n'],
	["nested", '{"ui": {"bell": true}}'],
	["comments, blank lines and a trailing comma", '\n\n// mine\n{\n\n"ui.bell": true, /* loud */\n}\n\n'],
])("a file reads the same: %s", (_form, text) => expect(read(text)).toEqual({ "ui.bell": true }));

test.each([
	['{\n"ui.bell": true\n"ui.density": 1}', 'comma expected on line 3, after "ui.bell"'],
	["[]", "expected an object"],
	['{"version": 2}', "this Pylon reads 1"],
	[Buffer.from("\ufeff{}", "utf16le"), "not UTF-8"],
])("a broken file is neither read nor edited: %#", (text, cause) => {
	expect(() => read(text)).toThrow(cause);
	expect(() => editDocument(Buffer.from(text), "ui.bell", true)).toThrow(cause);
});

test("an edit changes one key, and keeps the others, the BOM and the line endings", async () => {
	const key = fc.constantFrom("ui.bell", "ui.density", "verify.checks", "guard.push");
	const value = fc.oneof(fc.boolean(), fc.nat(), fc.string({ unit: "grapheme" }), fc.array(fc.string()));
	const style = fc.record({
		bom: fc.constantFrom("", "\ufeff"),
		eol: fc.constantFrom("\n", "\r\n"),
		indent: fc.constantFrom("\t", 2, 4),
	});
	await fc.assert(
		fc.property(
			fc.dictionary(key, value),
			key,
			fc.option(value, { nil: undefined }),
			style,
			(before, changed, next, { bom, eol, indent }) => {
				const text = `${bom}// mine\n${JSON.stringify({ version: 1, ...before }, null, indent)}\n`.replaceAll(
					"\n",
					eol,
				);
				const edited = editDocument(Buffer.from(text), changed, next);
				expect(read(edited)).toEqual({ ...before, [changed]: next });
				expect(edited.startsWith(`${bom}// mine`)).toBe(true);
				expect(new Set(edited.match(/\r?\n/g))).toEqual(new Set([eol]));
			},
		),
	);
});
