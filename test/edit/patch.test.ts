import { chmodSync, linkSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withFileMutationQueue } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { commit, rescueFolder } from "../../extensions/edit/commit.ts";
import { parsePatch } from "../../extensions/edit/patch/parse.ts";
import { planPatch } from "../../extensions/edit/patch/plan.ts";
import { changedFile, latin1, patchOf, snapshot, workbench } from "./workbench.ts";

const SOURCE = "class A:\n  def run():\n    pass\n\nclass B:\n  def run():\n    pass\n";

test("patching is exact in any file", () =>
	fc.assert(
		fc.asyncProperty(changedFile, fc.boolean(), async ({ rows, before, after, mixed }, hunkPerLine) => {
			const bench = workbench({ a: latin1(before) });
			const body = rows.flatMap(({ text, action, lines }) => {
				const added = lines.map((line) => `+${line}`);
				const hunk = { keep: [` ${text}`], replace: [`-${text}`, ...added], insert: [` ${text}`, ...added] }[action];
				// In one hunk, neighbouring changes are one block, whose lines may take either neighbour's ending.
				return hunkPerLine || mixed ? ["@@", ...hunk] : hunk;
			});
			expect((await bench.patch("*** Update File: a", ...body)).isError).toBe(false);
			expect(bench.bytes("a")).toBe(after);
		}),
	));

test("many sections for one file, among others, do what as many patches would", async () => {
	const section = fc.tuple(fc.constantFrom("a", "a", "b"), fc.nat(), fc.nat(2), fc.array(fc.nat(9), { maxLength: 3 }));
	await fc.assert(
		fc.asyncProperty(fc.array(section, { minLength: 2, maxLength: 12 }), async (sections) => {
			const start = Array.from({ length: 30 }, (_, index) => `line ${index % 7}\r\n`).join("");
			const [together, apart] = [1, 2].map(() => workbench({ a: start, b: start }));
			const bodies = [];
			for (const [name, position, removed, added] of sections) {
				const lines = apart.bytes(name).split("\r\n").slice(0, -1);
				const [above, ...below] = lines.slice(position % lines.length).slice(0, removed + 1);
				const anchor = position % 2 ? [`@@ ${above.slice(5)}`] : [` ${above}`];
				const rows = [...below.map((line) => `-${line}`), ...[...added, "new"].map((word) => `+line ${word}`)];
				const body = [`*** Update File: ${name}`, ...anchor, ...rows];
				if (!(await apart.patch(...body)).isError) bodies.push(body);
			}
			const { details } = await together.patch(...bodies.flat());
			expect(["a", "b"].map(together.bytes)).toEqual(["a", "b"].map(apart.bytes));
			expect(details?.revisions.length ?? 0).toBeLessThan(3);
		}),
		{ numRuns: 50 },
	);
});

test.each([
	["the first match", ["-    pass", "+    1"], SOURCE.replace("pass", "1")],
	["nested anchors", ["@@ class B:", "@@ def run():", "-    pass", "+    1"], SOURCE.replace(/pass\n$/, "1\n")],
	["part of a line as anchor", ["@@ class B", "-    pass", "+    1"], SOURCE.replace(/pass\n$/, "1\n")],
	["an anchor repeated as context", ["@@ class B:", " class B:", "+  x"], SOURCE.replace("B:", "B:\n  x")],
	[
		"one anchor for two hunks",
		["@@ class B:", "-  def run():", "@@ class B:", "-    pass"],
		SOURCE.replace(/B:.*/s, "B:\n"),
	],
	["the end-of-file marker", ["-    pass", "+    1", "*** End of File"], SOURCE.replace(/pass\n$/, "1\n")],
	["additions alone", ["@@", "+end"], `${SOURCE}end\n`],
	["additions below an anchor", ["@@ class A:", "+  x"], SOURCE.replace("A:", "A:\n  x")],
	["a unified header", ["@@ -4,2 +4,2 @@", "", "-class B:", "+class C:"], SOURCE.replace("B", "C")],
	["an empty line between hunks", ["-class A:", "", "@@", "-class B:", ""], SOURCE.replace(/class .:\n/g, "")],
	["context with other spacing", [" def  run(): ", "-pass", "+    1"], SOURCE.replace("pass", "1")],
])("places a hunk by %s", async (_name, body, after) => {
	const bench = workbench({ a: SOURCE });
	expect((await bench.patch("*** Update File: a", ...body)).text).toBe("Updated a.");
	expect(bench.bytes("a")).toBe(after);
});

test("an exact match wins over an earlier loose one, and loosely matched context keeps its bytes", async () => {
	const bench = workbench({ a: "x \nx\n", b: "“a” – b\u00a0c\nold\n" });
	const patch = patchOf("*** Update File: a", "-x", "+y", "*** Update File: b", ' "a" - b c', "-old", "+new");
	await bench.run("apply_patch", { patch: `\n${patch}\n`.replaceAll("\n", "\r\n") });
	expect([bench.bytes("a"), latin1(bench.bytes("b")).toString()]).toEqual(["x \ny\n", "“a” – b\u00a0c\nnew\n"]);
});

const EVERY_KIND = [
	["*** Update File: a", "-one", "+1"],
	["*** Add File: new/deep/b", "+b", "+"],
	["*** Delete File: binary"],
	["*** Update File: run.sh", "*** Move to: bin/run", "-old", "+new"],
	["*** Delete File: link"],
	["*** Add File: link/c", "+c"],
].flat();

function project() {
	const bench = workbench({ a: "one\ntwo\n", binary: "\0", "run.sh": "old\n", "folder/c": "kept\n" });
	chmodSync(join(bench.cwd, "run.sh"), 0o750);
	symlinkSync("folder", join(bench.cwd, "link"));
	return bench;
}

test("adds, updates, moves and deletes", async () => {
	const bench = project();
	const { text, details } = await bench.patch(...EVERY_KIND);
	expect(text).toBe(
		"Updated a.\nAdded new/deep/b.\nDeleted binary.\nMoved run.sh to bin/run.\nDeleted link.\nAdded link/c.",
	);
	expect(details.diff).toContain("  Updated a\n-1 one\n+1 1\n 2 two\n  Added new/deep/b\n+1 b");
	const after = snapshot(bench.cwd);
	expect(Object.keys(after).sort().join(" ")).toBe("a bin bin/run folder folder/c link link/c new new/deep new/deep/b");
	expect(after["bin/run"]).toBe("100750 new\n");
	expect(["a", "new/deep/b", "folder/c", "link/c"].map(bench.bytes)).toEqual(["1\ntwo\n", "b\n\n", "kept\n", "c\n"]);
});

test("a failure or cancellation after any step puts everything back", async () => {
	const bench = project();
	const before = snapshot(bench.cwd);
	const steps = (await planPatch(parsePatch(patchOf(...EVERY_KIND)), bench.cwd)).flatMap((planned) => planned.steps);
	const failing = { kind: "create", path: join(bench.cwd, "folder/c"), bytes: Buffer.from("x") };
	for (let done = 0; done < steps.length; done++) {
		await expect(commit(steps.toSpliced(done + 1, 0, failing))).rejects.toThrow(/already exists.*Nothing was changed/);
		expect(snapshot(bench.cwd)).toEqual(before);
		let checks = 0;
		const signal = Object.defineProperty(new AbortController().signal, "aborted", {
			get: () => ++checks > 2 * done + 1,
		});
		await expect(commit(steps, signal)).rejects.toThrow("cancelled");
		expect(snapshot(bench.cwd)).toEqual(before);
	}
	writeFileSync(join(bench.cwd, "run.sh"), "the user's\n");
	await expect(commit(steps)).rejects.toThrow("changed it meanwhile");
	expect([bench.bytes("a"), bench.bytes("run.sh")]).toEqual(["one\ntwo\n", "the user's\n"]);
	expect(readdirSync(rescueFolder())).toEqual([]);
});

test("a file's old bytes are kept, and named, when it cannot be put back", async () => {
	const bench = workbench({ a: "old" });
	const path = join(bench.cwd, "a");
	const write = { kind: "write", path, before: Buffer.from("old"), after: Buffer.from("new") };
	const cutShort = {
		get aborted() {
			if (bench.bytes("a") === "old") return false;
			rmSync(path);
			return true;
		},
	};
	const { message } = await commit([write], cutShort).catch((error) => error);
	expect(readFileSync(/kept as (.*)\)/.exec(message)[1], "utf8")).toBe("old");
});

test.each([
	[
		["*** Update File: run.sh", "-old", "+x", "@@", " older", "+y"],
		/run.sh: hunk 2: .* not found below line 1[\s\S]*\n1\|old/,
	],
	[["*** Update File: a", "@@ nowhere", "+x"], /hunk 1: "@@ nowhere" was not found/],
	[["*** Update File: a", "-one", "*** End of File"], /not found at the end of the file/],
	[["*** Add File: a", "+x"], /already exists/],
	[["*** Add File: link/c", "+x"], /already exists/],
	[["*** Add File: a/b", "+x"], /is not a folder/],
	[["*** Update File: a", "*** Move to: binary"], /already exists/],
	[["*** Update File: link", "*** Move to: folder/link"], /relative symlink/],
	[["*** Update File: link", "*** Move to: other", "*** Add File: other/x"], /symlink that this patch moves/],
	[["*** Delete File: folder"], /is a folder/],
	[["*** Delete File: a", "*** Update File: a", "-one"], /no such file/],
	[["*** Add File: b", "text"], /b, line 5 of the patch: expected a line that starts with "\+"/],
	[["*** Update File: a", "-one", "*** End Patch", "*** Delete File: a"], /expected a line that starts/],
	[["*** Update File: a"], /no hunks/],
	[["*** Update File: a", "@@"], /no lines/],
	[["*** Delete File: "], /names no file/],
	[["*** Update File: a", ...Array(1000).fill("@@\n+x")], /1001 hunks/],
	[["*** Add File: b", `+${"x".repeat(1 << 20)}`], /1 MiB/],
])("refusal %#: nothing is written", async (body, cause) => {
	const bench = project();
	const before = snapshot(bench.cwd);
	expect(await bench.patch("*** Add File: first", "+x", ...body)).toMatchObject({
		isError: true,
		text: expect.stringMatching(cause),
	});
	expect(snapshot(bench.cwd)).toEqual(before);
});

test("a patch that is cut short, or has text outside its sections, is refused", () => {
	expect(() => parsePatch("*** Begin Patch\n*** Add File: a\n+x")).toThrow("last line");
	expect(() => parsePatch("--- a\n+++ a")).toThrow("first line");
	expect(() => parsePatch(patchOf())).toThrow("must be followed");
	expect(() => parsePatch(patchOf(" *** Delete File: a", "*** Delete File: b"))).toThrow("must be followed");
});

test("the nearest lines are those most like the hunk", async () => {
	const filler = "filler\n".repeat(100);
	const bench = workbench({ a: `${filler}const total = price * 2;\n${filler}` });
	expect((await bench.patch("*** Update File: a", "-const total = price * 3;")).text).toContain("\n101|const total");
});

test("all names of a file share one state, and wait for its place in Pi's queue", async () => {
	const bench = workbench({ a: "1\n" });
	const path = join(bench.cwd, "a");
	symlinkSync("a", join(bench.cwd, "soft"));
	symlinkSync("loop", join(bench.cwd, "loop"));
	linkSync(path, join(bench.cwd, "hard"));
	const body = ["soft", "./a", "hard", path].flatMap((name, index) => [
		`*** Update File: ${name}`,
		`-${index + 2}`,
		`+${index + 3}`,
	]);
	const { promise: released, resolve: release } = Promise.withResolvers();
	const holder = withFileMutationQueue(path, () => released.then(() => writeFileSync(path, "2\n")));
	const patched = bench.patch(...body, "*** Delete File: soft", "*** Delete File: loop");
	await bench.patch("*** Add File: unrelated");
	release();
	await Promise.all([holder, patched]);
	expect(readFileSync(path, "utf8")).toBe("6\n");
	expect(Object.keys(snapshot(bench.cwd)).sort()).toEqual(["a", "hard", "unrelated"]);
});
