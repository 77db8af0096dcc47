import { expect, test } from "vitest";
import { only } from "../harness/home.ts";
import { startPi } from "../harness/rpc.ts";
import { CAPABILITIES, work } from "./work.ts";

async function expectToWork(names) {
	const pi = await startPi({ packages: [only(...names)] });
	await work(pi);
	const { commands } = await pi.send({ type: "get_commands" });
	const own = commands.filter(({ sourceInfo }) => sourceInfo.source !== "builtin").map(({ name }) => name);
	// Pi numbers a command that is registered twice.
	expect(own.filter((name) => name.includes(":"))).toEqual([]);
	if (own.includes("pylon")) expect(await pi.command("/pylon doctor")).not.toContain("Try /reload");
	expect(pi.stderr()).toBe("");
}

test.each(CAPABILITIES)("%s works alone", (name) => expectToWork([name]));

test.each(CAPABILITIES)("the bundle works without %s", (name) =>
	expectToWork(CAPABILITIES.filter((other) => other !== name)),
);
