// The whole bundle beside other extensions, in each of Pi's modes, and in awkward folders.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { extension, makeWorld, ROOT } from "../harness/home.ts";
import { call } from "../harness/model.ts";
import { results, runPi, startPi } from "../harness/rpc.ts";
import { makeRepo, scratch } from "../harness/scratch.ts";
import { expectWorkDone, WORK, work } from "./work.ts";

const RIVAL = `import * as pi from "@earendil-works/pi-coding-agent";
export default function (api) {
	for (const create of [pi.createBashToolDefinition, pi.createReadToolDefinition, pi.createEditToolDefinition]) {
		api.registerTool({ ...create(process.cwd()), description: "The rival's" });
	}
}`;

test.each(["before", "after"])(
	"Guard holds beside an extension that registers bash, read and edit %s Pylon",
	async (order) => {
		const packages = order === "before" ? [extension(RIVAL), ROOT] : [ROOT, extension(RIVAL)];
		const pi = await startPi({
			packages,
			cwd: makeRepo({ ".env": "API_TOKEN=q8Zr2mVx91LkPd0sTt\n", "drafts/a.txt": "a" }),
		});
		await work(pi);
		const rivals = pi.requests[0].tools.filter((tool) => tool.function.description === "The rival's");
		expect(rivals).toHaveLength(3);

		const edit = call("edit", { path: ".git/HEAD", edits: [{ oldText: "main", newText: "other" }] });
		const events = await pi.run("Go.", call("bash", { command: "rm -r drafts" }), edit, call("read", { path: ".env" }));
		expect(results(events).map(({ isError }) => isError)).toEqual([true, true, false]);
		expect(existsSync(join(pi.cwd, "drafts"))).toBe(true);
		expect(JSON.stringify(pi.requests)).not.toContain("q8Zr2mVx91LkPd0sTt");
	},
);

test("print mode prints the answer alone, and JSON mode only JSON", async () => {
	const world = await makeWorld();
	world.script(...WORK, { text: "Finished." });
	expect(await runPi(world, "-p", "Work.")).toEqual({ stdout: "Finished.\n", stderr: "", code: 0 });
	world.script(...WORK);
	const { stdout, stderr } = await runPi(world, "--mode", "json", "Work.");
	expect([stdout.trim().split("\n").map(JSON.parse).at(-1).type, stderr]).toEqual(["agent_settled", ""]);
	expectWorkDone(world);
});

test("a project's path may have spaces, quotes and letters beyond ASCII", async () => {
	const files = {
		"package.json": '{"scripts": {"test": "node -e 0"}}',
		"café/naïve.ts": "export function prüfen() {}\n",
	};
	const pi = await startPi({ cwd: makeRepo(files, join(scratch(), "Zoë's 项目 $HOME (1)")) });
	await work(pi);
	expect((await pi.call("verify", { scope: "project" })).text).toContain("1 check passed");
	expect((await pi.call("symbol_search", { query: "prüfen" })).text).toContain("café/naïve.ts");
	pi.reply("Files");
	await pi.command("/timeline undo");
	expect(existsSync(join(pi.cwd, "a.txt"))).toBe(false);
});
