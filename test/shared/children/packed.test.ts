import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CONTROLS } from "../../harness/home.ts";
import { call } from "../../harness/model.ts";
import { packedPylon } from "../../harness/packed.ts";
import { writeFiles } from "../../harness/scratch.ts";
import { held, lastText, startFamily } from "./family.ts";

test("every profile, and StateQL's worker, runs from the tarball", async () => {
	const pi = await startFamily({
		packages: [packedPylon(), CONTROLS],
		piSettings: { defaultTools: ["+spawn_agent", "+stateql"] },
	});
	pi.world.child("advise", { text: "Go left." });
	expect((await pi.call("advisor", { request: "advise" })).text).toBe("Go left.");
	pi.world.child("look", call("read", { path: "README.md" }), { text: "README.md:1 `sample`, README.md:9" });
	expect((await pi.call("repo_scout", { task: "look" })).text).toBe(
		"README.md:1 `sample`, README.md:9 [✗ the file ends at line 1]\n[1 of 2 citations checked out.]",
	);

	pi.world.child("first", call("write", { path: "one.md", content: "1" }));
	pi.world.child("second", call("bash", { command: "git push -f" }), (request) =>
		call("write", { path: "two.md", content: lastText(request) }),
	);
	await pi.together("grunt", { task: "first" }, { task: "second" });
	expect(["one.md", "two.md"].map((name) => readFileSync(join(pi.cwd, name), "utf8")).join()).toMatch(
		/^1,Guard stopped/,
	);

	writeFiles(pi.cwd, { "empty.db": "" });
	pi.reply("Connect");
	await pi.call("stateql", { command: "connect", target: "empty.db" });
	expect((await pi.call("stateql", { command: "query", sql: "SELECT 1 AS n" })).text).toBe("q_1: 1 row\nn\n1");

	const gate = held();
	pi.world.child("linger", gate.step);
	await pi.call("spawn_agent", { action: "create", prompt: "linger", model: "script/small", background: true });
	await gate.reached;
	await pi.command("/do-reload");
	expect((await pi.call("spawn_agent", { action: "list" })).text).toContain('"linger" idle');
	expect(pi.stderr()).toBe("");
}, 120_000);
