// With the whole bundle on, every request starts with the one before it, so the provider's cache holds.
import { expect, test } from "vitest";
import { BUILDING, FILES, GOAL, PLANNING } from "../demo/sample.ts";
import { CONTROLS, ROOT } from "../harness/home.ts";
import { call, requestText } from "../harness/model.ts";
import { results, startPi } from "../harness/rpc.ts";
import { makeRepo } from "../harness/scratch.ts";
import { cacheBreaks } from "./work.ts";

const toolNames = ({ tools }) => tools.map((tool) => tool.function.name);

test("plan mode, todos, verification and jobs leave the cached prefix intact", async () => {
	const pi = await startPi({
		cwd: makeRepo(FILES),
		packages: [ROOT, CONTROLS],
		piSettings: { defaultTools: ["+heartbeat_start"] },
	});
	await pi.run("Hello.");
	pi.reply("Approve in");
	const events = await pi.run(`/plan ${GOAL}`, ...PLANNING, ...BUILDING);
	const used = results(events).flatMap(({ name }) => name);
	expect(used).toEqual(expect.arrayContaining(["submit_plan", "pylon_todos", "edit", "verify"]));
	await pi.run("Build it.", call("heartbeat_start", { command: "echo built" }));
	await expect
		.poll(
			() =>
				pi.log.findLast(({ type }) => /^agent_/.test(type)).type === "agent_settled" && requestText(pi.requests.at(-1)),
		)
		.toMatch(/exit 0.*\nbuilt/);
	await pi.command("/do-reload");
	await pi.run("/plan And another thing");
	await pi.command("/plan cancel");
	await pi.run("Thanks.");

	// The one break is plan mode loading its tool, the first time.
	const [first, second] = pi.requests;
	expect(cacheBreaks(pi.requests)).toEqual([second]);
	expect(toolNames(second)).toEqual([...toolNames(first), "submit_plan"]);
});
