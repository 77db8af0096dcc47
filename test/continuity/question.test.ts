import { expect, test } from "vitest";
import { makeWorld, only } from "../harness/home.ts";
import { call, requestText } from "../harness/model.ts";
import { runPi, startPi } from "../harness/rpc.ts";

const packages = [only("continuity")];
const QUESTION = {
	question: "Which store?",
	options: [
		{ label: "SQLite", tradeoff: "no server" },
		{ label: "Postgres", tradeoff: "scales" },
	],
};

test("a question offers the recommended option first, the trade-offs, and free text", async () => {
	const pi = await startPi({ packages, piSettings: { compaction: { keepRecentTokens: 1 } } });
	pi.reply("Postgres", "Type an answer", "Flat files");
	expect((await pi.call("pylon_ask", QUESTION)).text).toBe("The user chose: Postgres");
	expect(pi.dialogs[0].options).toEqual(["SQLite (recommended) — no server", "Postgres — scales", "Type an answer"]);
	expect((await pi.call("pylon_ask", QUESTION)).text).toBe("The user answered: Flat files");
	expect((await pi.call("pylon_ask", QUESTION)).text).toContain("dismissed");

	await pi.send({ type: "compact" });
	await pi.run("Go on.");
	expect(requestText(pi.requests.at(-1))).toMatch(
		/<picked about="Which store\?">Postgres<[\s\S]*<user about="Which store\?">Flat files</,
	);
});

test("headless, the model is told to ask in prose", async () => {
	const world = await makeWorld({ packages });
	world.script(call("pylon_ask", QUESTION));
	await runPi(world, "-p", "Add a store.");
	expect(requestText(world.requests.at(-1))).toContain("Ask the question in prose");
});
