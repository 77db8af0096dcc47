// The whole bundle in real Pi: plan, approve, edit, a failing check, a fix, a passing check, and a compaction.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BUILDING, FILES, GOAL, PLANNING } from "../demo/sample.ts";
import { ROOT } from "../harness/home.ts";
import { requestText } from "../harness/model.ts";
import { missing } from "../harness/programs.ts";
import { notices, results, startPi } from "../harness/rpc.ts";
import { makeRepo } from "../harness/scratch.ts";
import { startTerminal } from "../harness/terminal.ts";

const shop = () => ({ cwd: makeRepo(FILES), piSettings: { compaction: { keepRecentTokens: 20 } } });

function expectCompactedWithoutModel(pi, requestsBefore) {
	expect(pi.requests).toHaveLength(requestsBefore + 1);
	const context = requestText(pi.requests.at(-1));
	for (const kept of [GOAL, "Apply the code in total()", "cart.js"]) expect(context).toContain(kept);
	expect(context).not.toContain("AssertionError");
	expect(readFileSync(join(pi.cwd, "cart.js"), "utf8")).toContain("Math.round");
}

test("over RPC", async () => {
	const pi = await startPi(shop());
	pi.reply("Approve with a fresh context");
	const events = await pi.run(`/plan ${GOAL}`, ...PLANNING, ...BUILDING);

	const [failing, passing] = results(events).filter(({ name }) => name === "verify");
	expect(failing.text).toContain("899.1");
	expect(passing.text).toMatch(/passed/i);
	expect(events.flatMap(({ widgetLines }) => widgetLines ?? [])).toContain("▸ Apply the code in total()");
	expect(notices(events)).toContain("Plan complete");
	expect(pi.dialogs).toHaveLength(1);

	const before = pi.requests.length;
	await pi.send({ type: "compact" });
	await pi.run("Anything left?");
	expectCompactedWithoutModel(pi, before);
});

describe.skipIf(missing("tmux"))("in a terminal", () => {
	test("the same", async () => {
		const terminal = await startTerminal({ ...shop(), rows: 60 });
		const seen = Promise.withResolvers();
		const [first, second, third, fourth, ...rest] = BUILDING;
		await terminal.submit(
			`/plan ${GOAL}`,
			...PLANNING,
			first,
			second,
			third,
			() => seen.promise.then(() => fourth),
			...rest,
		);
		expect(await terminal.dialog("Approve with a fresh context")).toContain("plan waiting");
		terminal.press("Enter");
		await terminal.see(/Todos +1\/3\s+✓ Test a discounted total\s+▸ Apply the code/);
		seen.resolve();
		await terminal.see(/✗ verify[\s\S]*✓ verify[\s\S]*Plan complete[\s\S]*plan complete/);

		const before = terminal.requests.length;
		await terminal.submit("/compact");
		await terminal.gone("✗ verify");
		await terminal.submit("Anything left?", { text: "Nothing is left." });
		await terminal.see("Nothing is left.");
		expectCompactedWithoutModel(terminal, before);
	});

	test("the demo plays to its end", async () => {
		const terminal = await startTerminal({
			program: [process.execPath, join(ROOT, "test/demo/run.ts")],
			env: { DEMO_PAUSE_MS: "0" },
		});
		expect(await terminal.dialog("Approve with a fresh context")).toContain("scripted");
		terminal.press("Down", "Enter");
		await terminal.dialog(/Guard[\s\S]*│ git push/);
		terminal.press("Escape");
		await terminal.see(/end of my script[\s\S]*Plan complete/);
		terminal.press("C-d");
		await expect.poll(() => terminal.tmux("display", "-p", "#{pane_dead}").trim()).toBe("1");
	});
});
