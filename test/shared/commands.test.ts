import { expect, test } from "vitest";
import { complete } from "../../extensions/shared/commands.ts";

const command = {
	bare: {},
	actions: { bell: { choices: ["on", "off"] }, build: {}, theme: { suggest: async () => ["dark", "light"] } },
};

test.each([
	["", ["bell", "build", "theme", "help"]],
	["B", ["bell", "build"]],
	["bell ", ["bell on", "bell off"]],
	["theme l", ["theme light"]],
	["bell on", undefined],
	["nothing", undefined],
])('"%s" completes to %j', async (typed, expected) => {
	expect((await complete(command, typed))?.map(({ value }) => value)).toEqual(expected);
});
