// The indexer's logic, on real files and a real database, without Pi.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Catalog } from "../../extensions/discover/indexer/catalog.ts";
import { graph } from "../../extensions/discover/indexer/graph.ts";
import { outline, searchSymbols } from "../../extensions/discover/indexer/symbols.ts";
import { searchText } from "../../extensions/discover/indexer/text.ts";
import { mostlyDistinctWords, wordsIn } from "../../extensions/discover/indexer/words.ts";
import { revisionTag } from "../../extensions/shared/numbered.ts";
import { blobId } from "../../extensions/shared/tree/blob-id.ts";
import { scratch, stopLater, writeFiles } from "../harness/scratch.ts";

const FILES = {
	"src/time.ts": `export function parseDuration(text: string) {\n\treturn Number(text); // "a" OR b*\n}\nexport class Clock {\n\tparse() {\n\t\treturn parseDuration("1");\n\t}\n}\n`,
	"src/use.ts": `import { parseDuration } from "./time.ts";\n// parseDuration(0)\nexport const mustParseDuration = () => wrap(parseDuration, "parseDuration()");\n`,
	"src/time.test.ts": "function parseDuration() {}\n",
	"vendor/t.go": "package t\nfunc parseDuration() {}\n",
	"lib/clock.py": "def parse_duration(): pass\ndef parseDurationList(): pass\ndef xparseduration(): pass\n",
	"docs/notes.md":
		"The connection is lost.\nIt was refused.\nSee: connection refused => retry. Größe, 数据库连接失败\n",
	"bin/run": "#!/bin/sh\nlaunch() { :; }\n",
};

/** Nothing is indexed until a query or `build` does it. */
function open(files = FILES, database = join(scratch("db"), "index.sqlite")) {
	const catalog = new Catalog(writeFiles(scratch("project"), files), database);
	stopLater(() => catalog.contents.close());
	catalog.update(
		Object.entries(files).map(([path, text]) => [path, blobId(Buffer.from(text))]),
		true,
	);
	return catalog;
}

async function build(catalog) {
	await catalog.indexMatching([...catalog.pending], "", () => true);
	return catalog;
}

const symbols = async (catalog, query, more) => (await searchSymbols(catalog, { query, ...more })).text;
const places = async (...search) => (await symbols(...search)).match(/^\S+:\d+/gm)?.join(" ");
const text = async (catalog, query, within) => (await searchText(catalog, { query, within })).text;

test("names rank exact, prefix, camel-hump, substring, and source above tests above vendored code", async () => {
	const catalog = await build(open());
	expect(await places(catalog, "parseDuration")).toBe(
		"src/time.ts:1 src/time.test.ts:1 vendor/t.go:2 lib/clock.py:2 lib/clock.py:1 src/use.ts:3 lib/clock.py:3",
	);
	for (const query of ["mPD", "mpd", "must_dur", "mustPar", "const mustParseDuration()"]) {
		expect(await places(catalog, query)).toBe("src/use.ts:3");
	}
	expect(await symbols(catalog, "Clock.parse")).toBe("src/time.ts:5-7 method in Clock: parse()");
	expect(await places(catalog, "parse", { kind: "method" })).toBe("src/time.ts:5");
	expect(await places(catalog, "parse", { language: "Go" })).toBe("vendor/t.go:2");
	expect(await places(catalog, "parse", { within: ["*.test.ts"] })).toBe("src/time.test.ts:1");
	expect(await places(catalog, "parse", { within: ["**/vendor"] })).toBe("vendor/t.go:2");
	expect(await places(catalog, "launch", { language: "shell" })).toBe("bin/run:2");
	await expect(symbols(catalog, "a", { kind: "gadget" })).rejects.toThrow("Use one of: class,");
	await expect(symbols(catalog, "a", { language: "cobol" })).rejects.toThrow("Use one of: typescript,");
	await expect(symbols(catalog, "a", { within: ["nowhere"] })).rejects.toThrow(
		'No file of the project is at "nowhere"',
	);
});

test("a function with two names is listed once", async () => {
	const catalog = open({ "a.js": "var parseValues = function parseQueryValues(text) {\n};\n" });
	expect(await places(catalog, "parseValues")).toBe("a.js:1");
	expect(await places(catalog, "parseQueryValues")).toBe("a.js:1");
});

test("a body and an outline are numbered like a read", async () => {
	const catalog = open();
	const { text: body, view } = await searchSymbols(catalog, { query: "Clock.parse", body: true });
	const tag = revisionTag(FILES["src/time.ts"]);
	expect(body).toContain(`src/time.ts\n[tag ${tag}]\n5|\tparse() {\n6|\t\treturn parseDuration("1");\n7|\t}`);
	expect(view).toEqual({ path: join(catalog.root, "src/time.ts"), tag, totalLines: 8, ranges: [[5, 7]] });
	expect((await outline(catalog, ["src/time.ts"])).text).toBe(
		"src/time.ts: 3 declarations\n1|export function parseDuration(text: string) …3\n4|export class Clock …8\n5| parse() …7",
	);
});

test("text search joins spellings, prefers the phrase, and names the enclosing declaration", async () => {
	const catalog = await build(open());
	const found = await text(catalog, "parseDuration");
	expect(found).toMatch(
		/^src\/time.ts\n in parseDuration 1-3\n1\|export .*\n in Clock.parse 5-7\n6\|return parseDuration/,
	);
	expect(found).toContain("1|def parse_duration()");
	expect(await text(catalog, "must_parse")).toContain("3|export const mustParseDuration");
	expect(await text(catalog, "connection refused")).toMatch(/^docs\/notes.md\n3\|See[^\n]*$/);
	for (const query of ["GRÖßE", "连接", "=>"]) expect(await text(catalog, query, ["docs"])).toContain("3|See");
	expect(await text(catalog, '"a" OR b*')).toContain("2|return Number");
	expect(await text(catalog, "refus zebra")).toMatch(/^No file has those exact words. The closest:\ndocs\/notes.md/);
	expect(await text(catalog, "zebra")).toBe("No match.");
});

test("any query is text, and is answered before the build as it is after", async () => {
	const built = await build(open());
	const pieces = [
		"parse",
		"Duration",
		"_",
		" ",
		"pd",
		"Clock",
		".",
		'"',
		"*",
		"(",
		"NEAR",
		"-",
		"\\",
		"[",
		"^",
		"é",
		"Größe",
		":",
		"\n",
	];
	const queries = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((parts) => parts.join(""));
	await fc.assert(
		fc.asyncProperty(
			queries.filter((query) => query.trim() !== ""),
			fc.constantFrom(symbols, text),
			async (query, search) => {
				expect(await search(open(), query)).toBe(await search(built, query));
			},
		),
		{ numRuns: 60 },
	);
	const partial = open();
	await symbols(partial, "mustParseDuration");
	expect(partial.status()).toMatchObject({ files: 1, pending: 6 });
});

test("long results are capped, and say what is left", async () => {
	const many = Object.fromEntries(
		Array.from({ length: 30 }, (_, n) => [`f${n}.py`, `def job():\n${"    job()\n".repeat(400 + n)}`]),
	);
	const catalog = open(many);
	expect(await symbols(catalog, "job", { body: true })).toMatch(
		/\[10 more\..*300\| +job\(\)\n\[It ends at line 401. Read on with offset=301.]$/s,
	);
	const found = await text(catalog, "job");
	expect(found).toMatch(/^f0.py \(3 of 401 lines\).*\[Its words are in 20 more files/s);
	expect(found.length).toBeLessThan(1500);
});

test("the graph has calls and imports, and not mentions", async () => {
	const catalog = open({
		...FILES,
		"app/main.go": 'package main\nimport "x/vendor"\nfunc main() { t.parseDuration().Round() }\n',
		"app/job.py": "from time import (\n  parseDuration,\n)\nclass Job:\n  def run(self): parseDuration.cache.clear()\n",
	});
	const [, callers, importers] = (await graph(catalog, { query: "parseDuration" })).text.split(
		/^(?:Callers|Importers):$/m,
	);
	expect(callers.match(/^[^:]+:[^:]+/gm).map((row) => row.trim())).toEqual([
		"app/main.go:3 in main",
		"src/time.ts:6 in Clock.parse",
	]);
	expect(importers.match(/^\S+:\d+/gm)).toEqual(["app/job.py:1", "app/job.py:2", "src/use.ts:1", "app/main.go:2"]);
});

test("secret, binary, minified and huge files and links are counted, and never searched", async () => {
	const catalog = open({
		".env": "needle=1\n",
		"a.bin": "needle\0",
		"b.js": "function needle(){};".repeat(400),
		"c.txt": "needle\n".repeat(700_000),
		"d.py": "\ufeffdef kept(): pass\n",
	});
	symlinkSync(".env", join(catalog.root, "link.txt"));
	catalog.update([["link.txt", ""]], false);
	expect(await text(catalog, "needle")).toBe("No match.");
	await expect(outline(catalog, [".env"])).rejects.toThrow("as it is secret");
	expect((await build(catalog)).status().skipped).toEqual({
		secret: 1,
		binary: 1,
		minified: 1,
		"very large": 1,
		unreadable: 1,
	});
	expect(await text(catalog, "def")).toMatch(/^d.py/);
	expect(await symbols(catalog, "kept")).toBe("d.py:1 function: def kept(): pass");
});

test("generated code is parsed when a query first needs it, and once for all", async () => {
	const files = {
		"z.go": "// Code generated. DO NOT EDIT.\npackage z\nconst First = Other\nfunc Second() {\n\tinside()\n}\n",
	};
	const database = join(scratch("db"), "index.sqlite");
	const [one, two] = [await build(open(files, database)), open(files, database)];
	expect(await places(one, "absent")).toBeUndefined();
	expect(one.status()).toMatchObject({ files: 1, declarations: 0 });
	expect(await places(one, "Other")).toBeUndefined();
	expect(one.status().declarations).toBe(2);
	expect(await text(two, "inside")).toBe("z.go\n in Second 4-6\n5|inside()");
	expect(await places(two, "First")).toBe("z.go:3");
});

test("the quick reading of a text's words misses none", async () => {
	const texts = fc.string({ unit: fc.constantFrom(..."abAB_1é .\n—"), size: "large" });
	await fc.assert(
		fc.property(texts, (text) => void expect([...new Set(mostlyDistinctWords(text))]).toEqual(wordsIn(text))),
	);
});

test("projects share work by content, and one survives another's removal of it", async () => {
	const database = join(scratch("db"), "index.sqlite");
	const first = await build(open(FILES, database));
	const clone = open({ ...FILES, "new.py": "def fresh(): pass\n" }, database);
	expect([...clone.pending].map(({ path }) => path)).toEqual(["new.py"]);
	await build(clone);
	first.contents.keep(first.root, first.rows());
	expect(first.contents.prune()).toBe(1);
	clone.recheck();
	expect(await places(clone, "fresh")).toBe("new.py:1");
});

test("a file that changes between its listing and its reading, and then changes back, is read again", async () => {
	const catalog = open({ "a.py": "def before(): pass\n" });
	writeFiles(catalog.root, { "a.py": "def between(): pass\n" });
	expect(await places(await build(catalog), "between")).toBe("a.py:1");
	writeFiles(catalog.root, { "a.py": "def before(): pass\n" });
	catalog.update([], false);
	expect(await places(catalog, "before")).toBe("a.py:1");
});
