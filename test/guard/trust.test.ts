import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeWorld, only } from "../harness/home.ts";
import { startPi } from "../harness/rpc.ts";
import { git, makeRepo, scratch, writeFiles } from "../harness/scratch.ts";
import { askerExtension, askOf } from "./drive.ts";

const start = (options) => startPi({ packages: [only("core", "guard"), askerExtension()], ...options });
const isTrusted = async (pi) => (await askOf(pi, "guard.trust", "its checks")).trusted;

function clone() {
	const folder = scratch("clone");
	git(folder, "clone", "-q", makeRepo(), ".");
	return folder;
}

test("a repository that was started here never asks, and an unpacked one asks once", async () => {
	const unpacked = makeRepo();
	utimesSync(join(unpacked, ".git/config"), 1e9, 1e9);
	const [own, other] = await Promise.all([start(), start({ cwd: unpacked })]);
	expect([await isTrusted(own), own.dialogs.length]).toEqual([true, 0]);
	expect([await isTrusted(other), await isTrusted(other), other.dialogs.length]).toEqual([false, false, 1]);
});

test("a clone asks, and the answer holds in its worktrees until it is changed", async () => {
	const world = await makeWorld({ cwd: clone(), packages: [only("core", "guard"), askerExtension()] });
	const pi = await startPi({ world });
	pi.reply("Trust it");
	expect(await isTrusted(pi)).toBe(true);
	const linked = join(scratch(), "linked");
	git(world.cwd, "worktree", "add", "-q", linked);
	const next = await startPi({ world: { ...world, cwd: linked } });
	expect([await isTrusted(next), next.dialogs.length]).toEqual([true, 0]);
	expect(await next.command("/pylon trust no")).toContain("not trusted");
	expect(await isTrusted(pi)).toBe(false);

	await pi.command("/pylon trust forget");
	writeFiles(world.agentDir, { "trust.json": JSON.stringify({ [world.cwd]: true }) });
	expect([await isTrusted(pi), pi.dialogs.length]).toEqual([true, 1]);
});

test("the user, and not the folder, can do without the question", async () => {
	const pi = await start({ cwd: writeFiles(clone(), { ".pi/pylon.json": '{ "guard": { "askTrust": false } }' }) });
	expect(await isTrusted(pi)).toBe(false);
	writeFiles(pi.agentDir, { "pylon/settings.json": '{ "guard": { "askTrust": false } }' });
	expect(await isTrusted(pi)).toBe(true);
	expect(await isTrusted(await start({ cwd: clone(), args: ["--approve"] }))).toBe(true);
});
