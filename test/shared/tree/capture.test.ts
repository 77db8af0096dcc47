import {
	chmodSync,
	mkdirSync,
	mkdtempSync,
	readFileSync,
	rmSync,
	symlinkSync,
	truncateSync,
	writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { blobId } from "../../../extensions/shared/tree/blob-id.ts";
import { Capturer } from "../../../extensions/shared/tree/capture.ts";
import { planWrites } from "../../../extensions/shared/tree/plan-writes.ts";
import { Store } from "../../../extensions/shared/tree/store.ts";
import { git, makeRepo, scratch, writeFiles } from "../../harness/scratch.ts";

function track(root, store = new Store(join(scratch(), "store"))) {
	const capturer = new Capturer(store, root, join(store.folder, "index"));
	const hash = async () => (await capturer.capture()).hash;
	return { store, capturer, hash, paths: async () => [...(await store.entries(await hash())).keys()] };
}

test("the hash is a function of the files, whatever came before", async () => {
	const root = makeRepo({ "a.txt": "one\n", "src/b.txt": "b\n" });
	const { store, hash, capturer } = track(root);
	const first = await hash();
	writeFiles(root, { "a.txt": "two\n", "new.txt": "new\n" });
	rmSync(join(root, "src/b.txt"));
	const second = await hash();
	expect(
		await store.measure([
			[first, first],
			[first, second],
		]),
	).toEqual([
		{ files: 0, added: 0, removed: 0 },
		{ files: 3, added: 2, removed: 2 },
	]);
	expect(await store.diff(first, second)).toContain("-one\n+two");
	git(root, "add", "-A");
	git(root, "commit", "-qm", "Change");
	expect([await hash(), await track(root).hash()]).toEqual([second, second]);

	chmodSync(join(root, "a.txt"), 0o600);
	const third = await hash();
	expect(await store.changes(second, third)).toMatchObject([{ path: "a.txt", after: { mode: 0o600 } }]);
	expect(await store.diff(second, third)).toBe("");
	capturer.close();
	const resumed = track(root, store);
	expect([await resumed.hash(), resumed.capturer.storedBytes]).toEqual([third, expect.toSatisfy((size) => size < 9)]);
	writeFileSync(join(store.folder, "index"), "corrupt");
	expect(await track(root, store).hash()).toBe(third);
});

test("holds tracked and non-ignored files, inside submodules and nested repositories too", async () => {
	const root = makeRepo({ ".gitignore": "*.log\n", "dir/a": "a" });
	git(root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", makeRepo({ "lib.log": "x" }), "sub");
	makeRepo({ ".gitignore": "out\n", out: "", in: "" }, join(root, "nested"));
	writeFiles(root, {
		"kept.log": "",
		"dropped.log": "",
		"later.tmp": "",
		"broken/.git": "gitdir: /gone",
		"broken/b": "",
	});
	git(root, "add", "-f", "kept.log");
	const { paths } = track(root);
	const stable = [".gitignore", ".gitmodules", "broken/b", "kept.log", "nested/.gitignore", "nested/in", "sub/lib.log"];
	expect(await paths()).toEqual([...stable, "dir/a", "later.tmp"].sort());

	rmSync(join(root, "sub/.git"));
	writeFiles(root, { ".git/info/exclude": "*.tmp\n" });
	rmSync(join(root, "dir"), { recursive: true });
	symlinkSync(writeFiles(scratch(), { a: "outside" }), join(root, "dir"));
	expect(await paths()).toEqual([...stable, "dir"].sort());
});

test("works in a plain folder, an empty one, and with many files", async () => {
	const root = scratch();
	const { paths } = track(root);
	expect(await paths()).toEqual([]);
	const many = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`f${index}`, `${index}`]));
	writeFiles(root, { ...many, "node_modules/x/index.js": "" });
	expect(await paths()).toEqual(Object.keys(many).sort());
});

test("stores the bytes on disk, whatever the attributes say, and leaves the repository alone", async () => {
	const root = makeRepo({ ".gitattributes": "* text=auto ident filter=lfs\n" });
	git(root, "config", "core.autocrlf", "true");
	const bytes = Buffer.from("$Id: 1 $\r\nline\r\n");
	writeFiles(root, { "a.txt": bytes });
	const before = [readFileSync(join(root, ".git/index")), git(root, "count-objects")];
	const { store, hash } = track(root);
	const { id } = (await store.entries(await hash())).get("a.txt");
	expect([id, await Array.fromAsync(store.read([id, id]))]).toEqual([blobId(bytes), [bytes, bytes]]);
	expect([readFileSync(join(root, ".git/index")), git(root, "count-objects")]).toEqual(before);
});

test("a skipped file is named and changes the hash, but is not stored", async () => {
	const root = makeRepo({ "test.key": "tracked" });
	mkdirSync(join(root, "data"));
	writeFiles(root, { ".env": "TOKEN=one", "data/big.bin": "" });
	truncateSync(join(root, "data/big.bin"), 30_000_000);
	const { store, capturer, hash } = track(root);
	const first = await capturer.capture();
	expect(first.skipped).toEqual([
		{ path: ".env", reason: "secret" },
		{ path: "data/big.bin", reason: "very large" },
	]);
	expect(await hash()).toBe(first.hash);
	writeFiles(root, { ".env": "TOKEN=two" });
	const second = await hash();
	expect(await store.changes(first.hash, second)).toMatchObject([{ path: ".env", after: { kind: "skipped" } }]);
	expect(await store.diff(first.hash, second)).toBe("");
	const ids = ["TOKEN=one", "TOKEN=two", "tracked"].map((text) => blobId(Buffer.from(text)));
	expect([...(await store.sizes(ids)).keys()]).toEqual(ids.slice(2));

	truncateSync(join(root, "data/big.bin"), 3);
	expect((await store.entries(await hash())).get("data/big.bin").kind).toBe("file");
});

test("the files of a folder that may no longer be entered are skipped, not taken as deleted", async () => {
	// Root may enter anything, and others may not enter its home.
	const isRoot = process.geteuid() === 0;
	if (isRoot) process.seteuid(65534);
	const home = mkdtempSync(join(tmpdir(), "pylon-shut-"));
	vi.stubEnv("HOME", home);
	const root = writeFiles(join(home, "project"), { a: "0", "db/rows": "0" });
	onTestFinished(() => {
		chmodSync(join(root, "db"), 0o700);
		rmSync(home, { recursive: true });
		if (isRoot) process.seteuid(0);
		vi.unstubAllEnvs();
	});
	const { store, capturer, hash } = track(root, new Store(join(home, "store")));
	const before = await hash();
	chmodSync(join(root, "db"), 0);
	writeFiles(root, { a: "1" });
	const shut = await capturer.capture();
	expect(shut.skipped).toEqual([{ path: "db/rows", reason: "unreadable" }]);
	expect((await planWrites(root, await store.changes(shut.hash, before))).ready).toMatchObject([{ path: "a" }]);
	chmodSync(join(root, "db"), 0o700);
	writeFiles(root, { a: "0" });
	expect(await hash()).toBe(before);
});

test("Pi's own folder is left out, also when a link leads to it", async () => {
	const root = makeRepo({ "a.txt": "one\n" });
	writeFiles(root, { "agent/sessions/one.jsonl": "{}\n" });
	const link = join(scratch(), "agent");
	symlinkSync(join(root, "agent"), link);
	vi.stubEnv("PI_CODING_AGENT_DIR", link);
	onTestFinished(() => vi.unstubAllEnvs());
	expect(await track(root).paths()).toEqual(["a.txt"]);
});
