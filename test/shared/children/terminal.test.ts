import { test } from "vitest";
import { call } from "../../harness/model.ts";
import { startTerminal } from "../../harness/terminal.ts";
import { familyWorld, held } from "./family.ts";

test("models are picked in the terminal, and children show there and end on Esc", async () => {
	const settings = { "advisor.model": undefined, "grunt.model": undefined };
	const world = await familyWorld({ settings, model: { reasoning: true } });
	const terminal = await startTerminal({ world });
	for (const [role, title] of [
		["advisor", "Advisor"],
		["grunt", "Grunt"],
	]) {
		await terminal.submit(`/${role} select`);
		await terminal.dialog(new RegExp(`Choose ${title}'s model[\\s\\S]*\\$5 in · \\$25 out`));
		terminal.press("Down", "Enter");
		await terminal.dialog("Thinking level for script/small");
		terminal.press("Down", "Enter");
		await terminal.see(new RegExp(`${title}\\s+Model +script/small:high`));
	}

	const [worker, scout] = [held(), held()];
	world.child("Rename", call("write", { path: "a.txt", content: "a\n" }), worker.step);
	world.child("Find", { ...call("read", { path: "README.md" }) }, scout.step);
	const calls = [call("grunt", { task: "Rename the parser" }), call("repo_scout", { task: "Find the callers" })];
	await terminal.submit("Go.", { calls: calls.flatMap((step) => step.calls) });
	await Promise.all([worker.reached, scout.reached]);
	await terminal.see(/Grunt \d +small · \d+s · \$0\.0\d+ · thinking/);
	scout.release({ text: "README.md:1 `sample` is it. gone.ts:3" });
	await terminal.gone(/Scout \d +small/);
	terminal.press("Escape");
	await terminal.see("kept in /grunt patches");
	await terminal.gone(/Grunt \d +small/);
	await terminal.submit("/agents");
	await terminal.see(/Grunt \d .*was cancelled/);
});
