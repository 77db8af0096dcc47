import { chmodSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Capturer } from "../../../extensions/shared/tree/capture.ts";
import { ignoredIn, planWrites } from "../../../extensions/shared/tree/plan-writes.ts";
import { Store } from "../../../extensions/shared/tree/store.ts";
import { inverse, writeChanges } from "../../../extensions/shared/tree/write.ts";
import { makeRepo, scratch, writeFiles } from "../../harness/scratch.ts";
import { diskState } from "./disk.ts";

function track(root) {
	const store = new Store(join(scratch(), "store"));
	const capturer = new Capturer(store, root);
	return { store, hash: async () => (await capturer.capture()).hash };
}

// Few names, so that files, links and folders often take each other's place. macOS takes only UTF-8.
const NAMES = ["a", "b", ':(glob)* \n"-', "\xc3\xa9", ...(process.platform === "linux" ? ["caf\xe9", "A"] : [])];
const file = fc.record({
	bytes: fc.oneof(fc.uint8Array(), fc.constantFrom("", "one\r\ntwo\n", "$Id$\n")),
	mode: fc.constantFrom(0o644, 0o755, 0o600, 0o444, 0o664),
});
const leaf = fc.oneof({ arbitrary: file, weight: 3 }, fc.record({ target: fc.constantFrom("a", "..", "gone") }));
const folderOf = (item) => fc.record({ items: fc.dictionary(fc.constantFrom(...NAMES), item, { maxKeys: 4 }) });
const tree = folderOf(fc.oneof(leaf, folderOf(fc.oneof(leaf, folderOf(leaf)))));

function build(path, { items, target, bytes, mode }) {
	const place = Buffer.from(path, "latin1");
	if (target) return symlinkSync(target, place);
	if (items) mkdirSync(place, { recursive: true });
	else writeFileSync(place, bytes);
	if (mode) chmodSync(place, mode);
	for (const [name, item] of Object.entries(items ?? {})) build(`${path}/${name}`, item);
}

test("restore and redo are exact on random trees", async () => {
	const root = makeRepo({ ".gitattributes": "* text eol=crlf ident\n" });
	const { store, hash } = track(root);
	async function become(shape) {
		for (const name of readdirSync(root, "latin1").filter((name) => !name.startsWith(".git"))) {
			rmSync(Buffer.from(`${root}/${name}`, "latin1"), { recursive: true });
		}
		build(root, shape);
		return { state: diskState(root), hash: await hash() };
	}
	const property = fc.asyncProperty(tree, tree, async (first, second) => {
		const [older, newer] = [await become(first), await become(second)];
		const changes = await store.changes(newer.hash, older.hash);
		const ignored = await ignoredIn(
			store,
			older.hash,
			changes.map(({ path }) => path),
		);
		for (const [wanted, goal] of [
			[changes, older],
			[inverse(changes), newer],
		]) {
			const { ready, left } = await planWrites(root, wanted, ignored);
			await writeChanges(store, root, ready);
			expect({ left, state: diskState(root), hash: await hash() }).toEqual({ left: [], ...goal });
		}
	});
	await fc.assert(property, { numRuns: Number(process.env.RUNS ?? 20) });
}, 600_000);

test("what no tree holds is never overwritten, and a failure takes everything back", async () => {
	const root = writeFiles(scratch(), { a: "1", b: "1", "dir/c": "1", log: "1", out: "1", z: "1" });
	const { store, hash } = track(root);
	const older = await hash();
	for (const path of ["a", "dir", "out"]) rmSync(join(root, path), { recursive: true });
	writeFiles(root, { ".gitignore": "log\nout/\ndir\n", log: "2", "out/kept": "2", b: "2", "new/file": "2", z: "2" });
	const outside = scratch();
	symlinkSync(outside, join(root, "dir"));
	const { ready, left } = await planWrites(root, await store.changes(await hash(), older));
	expect(left.map(({ path }) => path)).toEqual(["dir/c", "log", "out"]);

	writeFiles(root, { z: "3" });
	const before = diskState(root);
	await expect(writeChanges(store, root, ready)).rejects.toThrow("z: it has just been changed. Nothing was changed.");
	expect([diskState(root), diskState(outside)]).toEqual([before, {}]);
});
