import { expect, test } from "vitest";
import { only } from "../harness/home.ts";
import { requestText } from "../harness/model.ts";
import { startPi } from "../harness/rpc.ts";

const piSettings = { defaultTools: ["+pylon_settings", "+pylon_docs"] };

test("the agent changes a setting only with a fresh revision and the user's yes", async () => {
	const pi = await startPi({ packages: [only("core", "focus")], piSettings });
	const use = async (input) => (await pi.call("pylon_settings", input)).text;
	const inspected = await use({ action: "inspect", key: "ui.density" });
	expect(inspected).toContain('"enum":["compact","comfortable"]');
	const update = {
		action: "update",
		key: "ui.density",
		value: "comfortable",
		revision: /revision (\w+)/.exec(inspected)[1],
	};

	expect(await use(update)).toContain("was not changed");
	expect(pi.dialogs[0].title).toContain("- ui.density = compact (default)\n+ ui.density = comfortable (user)");
	expect(await use({ ...update, value: "roomy" })).toContain("expected one of");
	pi.reply("Change it");
	expect(await use(update)).toContain("ui.density = comfortable (user)");
	expect(await use({ ...update, value: "compact" })).toContain("stale");
	expect(pi.dialogs).toHaveLength(2);
});

test("the agent reaches only the settings that have been cleared for it", async () => {
	const pi = await startPi({ piSettings });
	const listed = (await pi.call("pylon_settings", { action: "list" })).text;
	// A key that joins this list must be no credential, program, command or protection: see `Setting.protected`.
	expect(listed.match(/^\S+(?= =)/gm)).toMatchSnapshot();
	expect((await pi.call("pylon_settings", { action: "inspect", key: "verify.checks" })).text).toContain(
		"not a setting that you can reach",
	);
});

test("the docs are listed, searched and read, and none is in the prompt", async () => {
	const pi = await startPi({ packages: [only("core")], piSettings });
	const use = async (input) => (await pi.call("pylon_docs", input)).text;
	expect(await use({})).toContain("interface: Focus: the interface");
	expect(requestText(pi.requests[0])).not.toContain("Pylon");
	expect(await use({ query: "ring the bell" })).toMatch(/^\[from page "interface"\]\n## `\/ui`/);
	expect(await use({ page: "docs/plans.md" })).toContain("## Plan mode");
	expect(await use({ page: "../package.json" })).toContain("There is no page");
});
