import { expect, test } from "vitest";
import { propose } from "../../../extensions/shared/children/setup.ts";
import { CONTROLS, only } from "../../harness/home.ts";
import { tokens } from "../../harness/model.ts";
import { startPi } from "../../harness/rpc.ts";
import { toolNames } from "./family.ts";

const ROLE_TOOLS = ["advisor", "grunt", "repo_scout"];

test("a role is offered exactly while it has a model, and setup chooses them all", async () => {
	const pi = await startPi({ packages: [only("core", "advisor", "scout", "grunt", "spawn"), CONTROLS] });
	async function offered() {
		await pi.run("Hello.");
		return toolNames(pi.requests.at(-1)).filter((name) => ROLE_TOOLS.includes(name));
	}
	expect(await offered()).toEqual([]);
	const start = (await pi.entries()).at(-1).id;
	expect(await pi.command("/scout")).toContain("off: /scout select");
	expect(await pi.command("/scout set script/tiny")).toContain('Pi knows no model "script/tiny"');
	expect(await pi.command("/scout set script/small:high")).toContain('no thinking level "high"');
	expect(await pi.command("/scout set script/small")).toMatch(/script\/small[\s\S]*0 runs, \$0\.00/);
	expect(await pi.command("/advisor reset")).toContain("the main model, now script/main");
	expect((await offered()).sort()).toEqual(["advisor", "repo_scout"]);
	await pi.command(`/do-tree ${start}`);
	expect((await offered()).sort()).toEqual(["advisor", "repo_scout"]);
	await pi.command("/scout disable");
	expect(await offered()).toEqual(["advisor"]);
	pi.reply("script/small");
	await pi.command("/scout select");
	expect(pi.dialogs[0].options).toContain("script/small — $5 in · $25 out per million tokens");
	expect(await offered()).toContain("repo_scout");

	await pi.command("/pylon settings advisor.model gone/model");
	expect(await pi.command("/pylon doctor")).toMatch(/Advisor: Pi knows no model.*\n.*\/advisor select/);
	pi.reply("Use them");
	expect(await pi.command("/pylon setup")).toMatch(/Advisor +script\/main.*\nScout +script\/main/);
	expect((await offered()).sort()).toEqual(ROLE_TOOLS);
	expect(tokens(pi.requests.at(-1).tools) - tokens(pi.requests[0].tools)).toBeLessThanOrEqual(350);
});

test("setup proposes by price, near the main model", () => {
	const model = (name, input, more) => {
		const [provider, id] = name.split(":");
		return { provider, id, cost: { input, output: input * 5 }, contextWindow: 200_000, reasoning: true, ...more };
	};
	const models = [
		model("a:luxury", 150),
		model("a:large-4", 5),
		model("a:large-10", 5),
		model("a:medium", 3),
		model("a:small", 1),
		model("a:ancient", 0.2, { reasoning: false }),
		model("b:bargain", 0.1),
		model("local:free", 0),
	];
	const ids = (main) => Object.values(propose(models, models[main])).map(({ id }) => id);
	expect(ids(3)).toEqual(["large-10", "small", "small"]);
	expect(ids(1)).toEqual(["large-4", "small", "medium"]);
	expect(ids(7).slice(1)).toEqual(["free", "free"]);
});
