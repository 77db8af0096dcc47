import { chmodSync, linkSync, lstatSync, statSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseNumbered, revisionTag } from "../../extensions/shared/numbered.ts";
import { changedFile, latin1, workbench } from "./workbench.ts";

const numbers = (count, from = 1) => Array.from({ length: count }, (_, index) => `line ${from + index}\n`).join("");

describe("read", () => {
	test("numbers lines under a tag, and pages as Pi does", async () => {
		const bench = workbench({
			a: "\ufeffone\r\n\ttwo\r\n",
			long: numbers(2500),
			wide: `${"x".repeat(30_000)}\n`.repeat(3),
		});
		expect((await bench.read("a")).text).toBe(`[tag ${revisionTag("\ufeffone\r\n\ttwo\r\n")}]\n1|one\n2|\ttwo`);
		expect((await bench.read("long")).text).toMatch(
			/2000\|line 2000\n\n\[Showing lines 1-2000 of 2500. Use offset=2001/,
		);
		expect((await bench.read("long", { offset: 2499, limit: 9 })).text).toMatch(
			/\]\n2499\|line 2499\n2500\|line 2500$/,
		);
		expect((await bench.read("long", { offset: 2501 })).text).toContain("beyond end of file");
		expect((await bench.read("wide")).details.view.ranges).toEqual([[1, 1]]);
	});

	test("leaves to Pi what has no lines to number", async () => {
		const bench = workbench({ empty: "", huge: "x".repeat(60_000) });
		expect((await bench.read("empty")).text).toBe("");
		expect((await bench.read("huge")).text).toContain("Line 1 is 58.6KB");
		expect((await bench.read("missing")).text).toContain("ENOENT");
	});
});

describe("by line numbers", () => {
	test("edits chain on the returned tag and numbers", async () => {
		const bench = workbench({ a: numbers(6) });
		const { tag } = await bench.read("a");
		const first = await bench.edit(
			"a",
			tag,
			{ start: 5, newText: "" },
			{ start: 2, end: 3, newText: "b\nc\nd\n" },
			{ after: 0, newText: "top" },
		);
		expect(first.text).toBe(
			`Edited a [tag ${first.tag}]: wrote 1, old line 1 is now 2; wrote 3-5, old line 4 is now 6; deleted above 7, old line 6 is now 7.`,
		);
		await bench.edit("a", first.tag, { start: 4, newText: "C" }, { start: 7, newText: "six" });
		expect(bench.bytes("a")).toBe("top\nline 1\nb\nC\nd\nline 4\nsix\n");
	});

	test("a stale tag is refused with the lines where they now stand, and one retry is enough", async () => {
		const bench = workbench({ a: numbers(300) });
		const { tag } = await bench.read("a", { offset: 40, limit: 20 });
		writeFileSync(join(bench.cwd, "a"), numbers(100, 1000) + numbers(300));
		const refused = await bench.edit("a", tag, { start: 50, newText: "fifty" });
		expect(refused).toMatchObject({ isError: true, text: expect.stringMatching(/stale[\s\S]*\n150\|line 50\n/) });
		expect(bench.bytes("a")).not.toContain("fifty");
		await bench.edit("a", refused.tag, { start: 150, newText: "fifty" });
		expect(bench.bytes("a")).toContain("line 49\nfifty\nline 51\n");
		expect((await bench.edit("a", refused.tag, { start: 150, newText: "again" })).text).toContain("stale");
	});

	test("lines never shown are refused and shown, also after edits have moved them", async () => {
		const bench = workbench({ a: numbers(100) });
		const read = await bench.read("a", { limit: 10 });
		const { tag } = await bench.edit("a", read.tag, { start: 1, end: 2, newText: "" });
		const refused = await bench.edit("a", tag, { start: 8, end: 9, newText: "x" });
		expect(refused.text).toMatch(/not been shown line 9\.[\s\S]*\n9\|line 11\n/);
		expect((await bench.edit("a", tag, { after: 50, newText: "x" })).text).toContain("not been shown line 50");
		expect((await bench.edit("a", tag, { start: 8, end: 9, newText: "x" })).isError).toBe(false);
	});

	test("the lines of a file that the model wrote count as shown", async () => {
		const bench = workbench({ a: "x\ny\n" });
		const content = [{ type: "toolCall", name: "write", arguments: { path: "a", content: "x\ny\n" } }];
		bench.sessionManager.appendMessage({ role: "assistant", content });
		expect((await bench.edit("a", revisionTag("x\ny\n"), { start: 2, newText: "z" })).isError).toBe(false);
	});

	test.each([
		[[{ start: 2, end: 1, newText: "x" }], "1 ≤ start ≤ end"],
		[[{ start: 1.5, newText: "x" }], "1 ≤ start ≤ end"],
		[[{ start: 1, after: 1, newText: "x" }], "needs one of"],
		[[{ newText: "x" }], "needs one of"],
		[[{ start: 2, end: 1e12, newText: "x" }], "the last is 3"],
		[
			[
				{ start: 1, end: 2, newText: "x" },
				{ after: 1, newText: "y" },
			],
			"overlap",
		],
		[
			[
				{ start: 2, newText: "x" },
				{ oldText: "line 2", newText: "y" },
			],
			"overlap",
		],
		[
			[
				{ oldText: "line 1\nl", newText: "x" },
				{ oldText: "1\nline 2", newText: "y" },
			],
			"overlap",
		],
		[[{ start: 2, newText: "2|x\n3|y" }], "Send the text alone"],
		[[{ start: 2, newText: "line 2" }], "same as the old"],
		[[{ oldText: "", newText: "x" }], "must not be empty"],
		[[{ oldText: "line", newText: "x" }], "more than once"],
		[
			[
				{ start: 1, newText: "x" },
				{ oldText: "line  3;", newText: "x" },
			],
			"was not found",
		],
		[[], "1 to 1,000"],
	])("refuses %j", async (edits, cause) => {
		const bench = workbench({ a: numbers(3) });
		const result = await bench.edit("a", (await bench.read("a")).tag, ...edits);
		expect(result).toMatchObject({ isError: true, text: expect.stringContaining(cause) });
		expect(bench.bytes("a")).toBe(numbers(3));
	});
});

describe("bytes outside the change", () => {
	test("stay as they were in any file, and the transcript alone gives the new lines", () =>
		fc.assert(
			fc.asyncProperty(changedFile, async ({ rows, before, after }) => {
				const bench = workbench({ a: latin1(before) });
				const read = await bench.read("a");
				const edits = rows.flatMap(({ number, action, lines }) => {
					const newText = lines.map((line) => `${line}\n`).join("");
					return { keep: [], replace: { start: number, newText }, insert: { after: number, newText } }[action];
				});
				const { details, tag } = await bench.edit("a", read.tag, ...edits);
				expect(bench.bytes("a")).toBe(after);
				expect(tag).toBe(revisionTag(latin1(after)));
				const followed = details.revisions[0].splices.reduceRight(
					(known, { start, removed, lines }) => known.toSpliced(start - 1, removed, ...lines),
					[...parseNumbered(read.text).values()],
				);
				expect(followed).toEqual([...parseNumbered((await bench.read("a")).text).values()]);
				const plain = (bytes) =>
					latin1(bytes)
						.toString()
						.replace(/^\ufeff/, "")
						.replace(/\r\n?/g, "\n");
				expect(applyPatch(plain(before), details.patch, { fuzzFactor: 0 })).toBe(plain(after));
			}),
		));

	test("replacing text gives what a string replacement does, in any line ending", () => {
		const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "é", "😀"), maxLength: 8 });
		const parts = fc.tuple(text, text, text, text, text, text, text, fc.constantFrom("\n", "\r\n", "\r"));
		return fc.assert(
			fc.asyncProperty(parts, async ([head, old1, new1, middle, old2, new2, tail, ending]) => {
				const saved = (content) => Buffer.from(`\ufefftop\n${content}`.replaceAll("\n", ending));
				const [one, two] = [`${old1}<1>${old2}`, `${old2}<2>${old1}`];
				const bench = workbench({ a: saved(head + one + middle + two + tail) }, { numbered: false });
				await bench.edit("a", undefined, { oldText: two, newText: new2 }, { oldText: one, newText: new1 });
				expect(bench.bytes("a")).toBe(saved(head + new1 + middle + new2 + tail).toString("latin1"));
			}),
			{ numRuns: 300 },
		);
	});

	test.each([
		["a\r\nb\nc\r\n", "a\nb\nc", "A\nb\nC", "A\r\nb\nC\r\n"],
		["caf\xe9 = 1; // na\xefve\n", "= 1", "= 2", "caf\xe9 = 2; // na\xefve\n"],
		['name = "caf\xe9"\n', 'name = "caf\ufffd"', 'title = "caf\ufffds";', 'title = "caf\xe9s";\n'],
		["x = 1 // \xe4\xe0 \xed\xe5\n", "1", "2", "x = 2 // \xe4\xe0 \xed\xe5\n"],
		["a \xe4\nb \xe5\n", "a \ufffd\nb \ufffd", "  b \ufffd\n  a \ufffd", "  b \xe5\n  a \xe4\n"],
		["say \xe2\x80\x9chi\xe2\x80\x9d  \nb\n", 'say "hi"\nb', 'say "hi"\nB', "say \xe2\x80\x9chi\xe2\x80\x9d  \nB\n"],
		["it\xe2\x80\x99s a \xe2\x80\x94 b\n", "it's a", "it was", "it was \xe2\x80\x94 b\n"],
		["a\rb\nc", "c", "c\n", "a\rb\nc\n"],
	])("in %j, replacing %j with %j", async (before, oldText, newText, after) => {
		const bench = workbench({ a: latin1(before) });
		expect((await bench.replace("a", oldText, newText)).isError).toBe(false);
		expect(bench.bytes("a")).toBe(after);
	});

	test("U+FFFD is never written over bytes that it might stand for, and mixing encodings is pointed out", async () => {
		const bench = workbench({ a: latin1("a \xe4\nb \xe5\n") });
		expect((await bench.replace("a", "a \ufffd\nb \ufffd", "c \ufffd")).text).toContain("not UTF-8");
		expect(bench.bytes("a")).toBe("a \xe4\nb \xe5\n");
		expect((await bench.replace("a", "b", "é")).text).toContain("written as UTF-8");
	});

	test("the mode, symlinks and hard links stay", async () => {
		const bench = workbench({ a: "one\n" });
		const at = (name) => join(bench.cwd, name);
		chmodSync(at("a"), 0o4751);
		symlinkSync("a", at("soft"));
		linkSync(at("a"), at("hard"));
		await bench.replace("soft", "one", "1");
		expect([bench.bytes("hard"), statSync(at("a")).mode & 0o7777, lstatSync(at("soft")).isSymbolicLink()]).toEqual([
			"1\n",
			0o4751,
			true,
		]);
	});

	test("what cannot be edited safely is refused with the cause", async () => {
		const utf16 = Buffer.from("\ufeffone\n", "utf16le");
		const bench = workbench({ utf16, binary: "one\0", big: "one\n", "folder/a": "" });
		truncateSync(join(bench.cwd, "big"), 65 << 20);
		const causes = { utf16: "is UTF-16", binary: "binary", big: "64 MiB", folder: "a folder", missing: "no such file" };
		for (const [path, cause] of Object.entries(causes)) {
			expect((await bench.replace(path, "o", "x")).text).toContain(cause);
			expect((await bench.patch(`*** Update File: ${path}`, "-one", "+x")).text).toContain(cause);
		}
		expect([bench.bytes("utf16"), bench.bytes("binary")]).toEqual([utf16.toString("latin1"), "one\0"]);
	});
});
