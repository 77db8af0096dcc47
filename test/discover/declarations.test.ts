import { globSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { declarationsIn, declarationsInWhole } from "../../extensions/discover/parse/declarations.ts";
import { grammarOfPath } from "../../extensions/discover/parse/languages.ts";
import { readerOf } from "../../extensions/discover/parse/parser.ts";
import { skeleton } from "../../extensions/discover/parse/skeleton.ts";
import { ROOT } from "../harness/home.ts";
import { SAMPLES } from "./samples.ts";

const brief = ({ kind, container, name, start, end }) =>
	`${kind} ${container && `${container}.`}${name} ${start}-${end}`;

test.each(Object.entries(SAMPLES))(
	"%s gives its declarations, and none from comments or strings",
	async (path, [text, expected]) => {
		const reader = await readerOf(grammarOfPath(path));
		for (const variant of [text, `${text}\n`.replaceAll("\n", "\r\n")]) {
			expect(declarationsIn(reader, variant).map(brief)).toEqual(expected.split(/,\s+/));
			expect(declarationsInWhole(reader, variant)).toEqual(declarationsIn(reader, variant));
		}
	},
);

test("a signature is one line, with all its parameters", async () => {
	const load = declarationsIn(await readerOf("typescript"), SAMPLES["a.ts"][0]).find(({ name }) => name === "load");
	expect(load.signature).toBe("static async load(path: string,): Promise<void>");
});

test("the skeleton of real code is much smaller, and declares the same", async () => {
	const reader = await readerOf("typescript");
	const texts = globSync(`${ROOT}/extensions/{shared,discover}/**/*.ts`).map((path) => readFileSync(path, "utf8"));
	for (const text of texts) expect(declarationsIn(reader, text)).toEqual(declarationsInWhole(reader, text));
	expect(texts.map((text) => skeleton("typescript", text)).join("").length).toBeLessThan(0.7 * texts.join("").length);
});

test("a half-written file keeps its lines in the skeleton, and gives only ranges inside itself", async () => {
	const damage = fc.constantFrom("", "{", "}", '"', "'", "`", "/*", "(", "\n", "#", '"""', "é😀");
	const edits = fc.tuple(fc.constantFrom(...Object.keys(SAMPLES)), fc.nat(500), fc.nat(30), damage);
	await fc.assert(
		fc.asyncProperty(edits, async ([path, at, removed, inserted]) => {
			const text = SAMPLES[path][0].slice(0, at) + inserted + SAMPLES[path][0].slice(at + removed);
			const lines = text.split("\n").length;
			expect(skeleton(grammarOfPath(path), text).split("\n")).toHaveLength(lines);
			for (const { start, end } of declarationsIn(await readerOf(grammarOfPath(path)), text)) {
				expect(start >= 1 && start <= end && end <= lines).toBe(true);
			}
		}),
		{ numRuns: 300 },
	);
});
