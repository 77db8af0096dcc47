import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { Capturer } from "../../../extensions/shared/tree/capture.ts";
import { Store, storeFolder } from "../../../extensions/shared/tree/store.ts";
import { tidyStores } from "../../../extensions/shared/tree/tidy.ts";
import { only } from "../../harness/home.ts";
import { call } from "../../harness/model.ts";
import { startPi } from "../../harness/rpc.ts";
import { scratch, writeFiles } from "../../harness/scratch.ts";

const DAY = 86_400_000;

test("drops what is too old, too much, or of a deleted session", async () => {
	vi.stubEnv("PI_CODING_AGENT_DIR", scratch());
	const [root, sessions] = [scratch(), writeFiles(scratch(), { living: "" })];
	const store = new Store(storeFolder(root));
	const capturer = new Capturer(store, root);
	const later = Date.now() + DAY / 2;
	async function keep(name, daysOld) {
		writeFiles(root, { data: randomBytes(100_000) });
		const { hash: tree } = await capturer.capture();
		const line = JSON.stringify({ version: 1, tree, at: later - daysOld * DAY, session: join(sessions, name) });
		appendFileSync(join(store.folder, "sessions", name), `{"version":1,"tr${line}\n`);
		return tree;
	}
	const trees = [await keep("living", 40), await keep("deleted", 1), await keep("living", 3), await keep("living", 2)];
	capturer.close();
	const stored = async () => [...(await store.sizes(trees)).keys()];

	await tidyStores({ days: 30, bytes: 1e9 }, undefined, later);
	expect(await stored()).toEqual(trees.slice(2));
	await tidyStores({ days: 30, bytes: 150_000 }, undefined, later);
	expect(await stored()).toEqual(trees.slice(3));
	const [bytes] = await Array.fromAsync(store.read([(await store.entries(trees[3])).get("data").id]));
	expect(bytes).toHaveLength(100_000);
	rmSync(join(sessions, "living"));
	await tidyStores({ days: 30, bytes: 1e9 }, undefined, later);
	expect(existsSync(store.folder)).toBe(false);
	vi.unstubAllEnvs();
});

test("Pi tidies once a day, and keeps its own checkpoints", async () => {
	const pi = await startPi({ packages: [only("timeline")] });
	await pi.run("One", call("write", { path: "a", content: "1" }));
	const stores = join(pi.agentDir, "pylon/trees/v1");
	writeFiles(stores, { "abandoned/sessions/old": "" });
	writeFileSync(join(stores, "tidied"), "");
	for (const path of ["tidied", "abandoned/sessions/old", "abandoned/sessions", "abandoned"])
		utimesSync(join(stores, path), 1, 1);
	await pi.run("Two", call("write", { path: "a", content: "2" }));
	await expect.poll(() => existsSync(join(stores, "abandoned")), { timeout: 20_000 }).toBe(false);
	expect(await pi.command("/timeline diff 3")).toContain("-1");
});
