import { expect, test } from "vitest";
import { call, requestText } from "../harness/model.ts";
import { results } from "../harness/rpc.ts";
import { makeRepo } from "../harness/scratch.ts";
import { startFamily } from "../shared/children/family.ts";

test("Advisor gets the request, plan, checks and whole evidence, three times a prompt, under its ceiling", async () => {
	const cwd = makeRepo({
		"a b.ts": "one\r\ntwo\r\nthree\r\nfour\r\n",
		"big.ts": `${"x".repeat(99)}\n`.repeat(400),
		".env": "API_TOKEN=hunter2hunter2hunter2\n",
	});
	const settings = { "advisor.maxCost": 0.1, "verify.checks": ["echo broken; exit 1"] };
	const pi = await startFamily({ cwd, settings, on: ["continuity", "guard", "verify", "edit", "advisor"] });
	await pi.run(
		"Start.",
		call("pylon_todos", { todos: [{ text: "Split the parser", status: "active" }] }),
		call("verify"),
	);
	pi.world.child("Which way", { text: "Go left." });
	const evidence = ["big.ts", "a b.ts:2-3", "gone.ts", ".env"];
	const ask = call("advisor", { request: "Which way?", evidence });
	const answers = results(await pi.run("Make it fast.", ask, ask, ask, ask)).filter(({ name }) => name === "advisor");

	expect(answers[0].text).toMatch(/^Go left\.\n\[Left out: big\.ts \(over the budget\); gone\.ts \(ENOENT/);
	expect(answers[3]).toMatchObject({ isError: true, text: expect.stringContaining("consulted 3 times") });
	const [request] = pi.childRequests();
	for (const part of [
		"<user>Make it fast.</user>",
		"Split the parser",
		"failed\necho broken",
		'"a b.ts">\n2|two\n3|three\n</file>',
	])
		expect(requestText(request)).toContain(part);
	expect(requestText(request)).not.toMatch(/hunter2|xxx/);
	expect(request.tools ?? []).toEqual([]);
	expect(request.max_completion_tokens ?? request.max_tokens).toBe(2000);
	expect((await pi.call("advisor", { request: "And now?" })).isError).toBe(false);
	expect((await pi.call("advisor", { request: "y".repeat(30_000) })).text).toContain("characters too long");
});
