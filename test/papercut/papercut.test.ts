import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { only } from "../harness/home.ts";
import { requestText } from "../harness/model.ts";
import { startPi } from "../harness/rpc.ts";
import { git, scratch } from "../harness/scratch.ts";

const loaded = { piSettings: { defaultTools: ["+papercut"] } };
const start = (...more) => startPi({ packages: [only("papercut", ...more)], ...loaded });
const use = async (pi, action, input) => (await pi.call("papercut", { action, ...input })).text;

test("papercuts are counted, resolved, dismissed and reopened, in batches that are all or nothing", async () => {
	const pi = await start();
	await use(pi, "record", { text: "The linter is slow" });
	await use(pi, "record", { text: "No seed script" });
	expect(await use(pi, "record", { text: " the linter  is slow." })).toBe("#1 open ×2: The linter is slow");
	expect(await use(pi, "resolve", { ids: [1] })).toContain("Give a note");
	expect(await use(pi, "dismiss", { ids: [2, 9] })).toBe("There is no papercut 9. Nothing was changed.");
	expect(await use(pi, "list")).toBe("#1 open ×2: The linter is slow\n#2 open: No seed script");

	await use(pi, "resolve", { ids: [1, 2], note: "Cached it" });
	expect(await use(pi, "list")).toBe("None.");
	expect(await use(pi, "record", { text: "The linter is slow" })).toContain("#1 open ×3");
	await use(pi, "reopen", { ids: [2] });
	await use(pi, "dismiss", { ids: [1] });
	expect(await use(pi, "list", { status: "all" })).toBe("#1 dismissed ×3: The linter is slow\n#2 open: No seed script");
});

test("two Pi processes, one in a worktree, lose nothing", async () => {
	const one = await start();
	const cwd = join(scratch(), "linked");
	git(one.cwd, "worktree", "add", cwd);
	const other = await startPi({ world: { ...one.world, cwd } });
	const record = (spaces) => ({
		name: "papercut",
		args: { action: "record", text: `Flaky test${" ".repeat(spaces)}` },
	});
	const burst = { calls: Array.from({ length: 20 }, (_, index) => record(index)) };
	// They share a model, which holds its answers back until both have asked.
	const both = Promise.withResolvers();
	const steps = [() => both.promise, () => both.resolve(burst) ?? burst];
	await Promise.all([one.run("Record.", ...steps), other.run("Record.", ...steps)]);
	expect(await use(one, "list")).toBe("#1 open ×40: Flaky test");
});

test("a secret is refused, and plan mode only lists", async () => {
	const pi = await start("guard", "continuity");
	expect(await use(pi, "record", { text: "Needs postgres://app:hunter2hunter2@db.internal/app" })).toContain(
		"holds a secret",
	);
	await pi.command("/plan");
	expect(await use(pi, "record", { text: "Slow" })).toContain("Plan mode blocks");
	expect(await use(pi, "list")).toBe("None.");
});

test("/papercuts hands one to the agent, with the tool to resolve it", async () => {
	const first = await start();
	await use(first, "record", { text: "No seed script" });
	const pi = await startPi({ world: first.world, args: ["--tools", "-papercut"] });
	expect(await pi.command("/papercuts resolved")).toBe("There are no resolved papercuts.");
	pi.reply("#1 No seed script", "Hand it to the agent");
	await pi.run("/papercuts");
	await expect.poll(() => requestText(pi.requests.at(-1))).toContain("Fix papercut #1");
	expect(pi.requests.at(-1).tools.map((tool) => tool.function.name)).toContain("papercut");
});

test("a damaged backlog is named by doctor and left as it is", async () => {
	const pi = await start("core");
	await use(pi, "record", { text: "Slow" });
	expect(await pi.command("/pylon doctor")).toMatch(/Papercut +1 open/);
	const folder = join(pi.agentDir, "pylon/papercuts");
	const file = join(folder, readdirSync(folder)[0]);
	writeFileSync(file, "damaged ".repeat(99));
	expect(await use(pi, "record", { text: "More" })).toContain(`Cannot open ${file}`);
	expect(await pi.command("/pylon doctor")).toMatch(/Papercut: Cannot open.*\n +Fix:/);
	expect(readFileSync(file, "utf8")).toBe("damaged ".repeat(99));
});
