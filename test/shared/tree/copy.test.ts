import { chmodSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Capturer } from "../../../extensions/shared/tree/capture.ts";
import { copyTree, merge } from "../../../extensions/shared/tree/copy.ts";
import { planWrites } from "../../../extensions/shared/tree/plan-writes.ts";
import { Store } from "../../../extensions/shared/tree/store.ts";
import { writeChanges } from "../../../extensions/shared/tree/write.ts";
import { scratch, writeFiles } from "../../harness/scratch.ts";
import { diskState } from "./disk.ts";

test("work in a copy merges with what changed meanwhile", async () => {
	const root = writeFiles(scratch(), { both: "1\r\n2\r\n3\r\n4\r\n", clash: "0\n", binary: "\0a", "d/gone": "x" });
	chmodSync(join(root, "both"), 0o600);
	symlinkSync("both", join(root, "link"));
	const start = diskState(root);
	writeFiles(root, { ".env": "K=1" });
	const [store, folder] = [new Store(join(scratch(), "store")), scratch()];
	const parent = new Capturer(store, root);
	const worker = await copyTree(store, (await parent.capture()).hash, folder);
	expect(diskState(folder)).toEqual(start);
	const base = (await worker.capture()).hash;

	writeFiles(root, { both: "one\r\n2\r\n3\r\n4\r\n", clash: "ours\n", binary: "\0b" });
	writeFiles(folder, { both: "1\r\n2\r\n3\r\nfour\r\n", clash: "theirs\n", binary: "\0c", added: "\0" });
	rmSync(join(folder, "d/gone"));
	const [ours, theirs] = [(await parent.capture()).hash, (await worker.capture()).hash];
	const { changes, conflicts } = await merge(store, await store.changes(base, theirs), ours);
	expect(conflicts).toEqual(["binary", "clash"]);
	await writeChanges(store, root, (await planWrites(root, changes)).ready);
	const merged = diskState(root);
	expect(Object.keys(merged).sort()).toEqual([".env", "added", "binary", "both", "clash", "link"]);
	expect(merged.both).toBe("600 one\r\n2\r\n3\r\nfour\r\n");
});
