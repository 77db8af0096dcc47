import { expect, test } from "vitest";
import { extension, MANIFEST, makeWorld, only } from "../harness/home.ts";
import { call } from "../harness/model.ts";
import { runPi, startPi } from "../harness/rpc.ts";

test("the overview names each capability, its commands, and those that are off", async () => {
	const pi = await startPi({ packages: [only("core")] });
	const overview = await pi.command("/pylon");
	expect(overview).toMatch(/Core +Health.* \/pylon \/tokens\n/);
	expect(overview).toMatch(/Verify +Off in pi config/);
});

test("a wrong argument says what to do", async () => {
	const pi = await startPi({ packages: [only("core")] });
	expect(await pi.command("/pylon docter")).toMatch(/has no "docter"[\s\S]*\/pylon doctor +Check/);
	expect(await pi.command("/pylon doctor now")).toBe("Usage: /pylon doctor");
	expect(await pi.command("/pylon changelog 9.9")).toContain(`Choose from: ${MANIFEST.version}`);
	expect(await pi.command("/pylon constructor")).toContain('has no "constructor"');
});

test("the changelog shows the newest release, a named one, or the list", async () => {
	const pi = await startPi({ packages: [only("core")] });
	const newest = await pi.command("/pylon changelog");
	expect(newest).toMatch(new RegExp(`^Pylon ${MANIFEST.version}\n.`));
	expect(await pi.command(`/pylon changelog v${MANIFEST.version}`)).toBe(newest);
	expect(await pi.command("/pylon changelog --list")).toContain(`• ${MANIFEST.version}`);
});

test("doctor gives the fix for each problem, and calls no model", async () => {
	const pi = await startPi({ packages: [only("core")], files: { ".pi/agent/pylon": "a file, not a folder" } });
	expect(await pi.command("/pylon doctor")).toMatch(/Pi \d.*script\/main\n✗ Core: Cannot write to .*\n +Fix: Make it/);
	expect(pi.requests).toEqual([]);
});

test("/tokens gives cost by model and by tool, and the cache hit rate", async () => {
	const child = extension(`export default (pi) => pi.registerCommand("child", { handler: async (_, ctx) => {
		const { usage } = ctx.sessionManager.getBranch().findLast(({ message }) => message?.usage).message;
		pi.appendUsage({ kind: "pylon.child.scout", provider: "script", model: "main", usage });
	} });`);
	const pi = await startPi({ packages: [only("core"), child] });
	const usage = (cached) => ({
		prompt_tokens: 100_000,
		completion_tokens: 1000,
		prompt_tokens_details: { cached_tokens: cached },
	});
	await pi.run(
		"Read it.",
		{ ...call("read", { path: "README.md" }), usage: usage(0) },
		{ text: "Read.", usage: usage(100_000) },
	);
	const shown = await pi.command("/tokens");
	expect(shown).toContain("$0.60 · cache hit rate 50%");
	expect(shown).toMatch(/script\/main +2 +200.0k +50% +2.0k +\$0.60/);
	expect(shown).toMatch(/\nread +1 /);
	await pi.command("/child");
	expect(await pi.command("/tokens")).toMatch(/script\/main +2 .*\nscout: script\/main +1 +100.0k/);
});

test("headless, a report goes to standard output, or is an entry in JSON mode", async () => {
	const world = await makeWorld({ packages: [only("core")] });
	expect(await runPi(world, "-p", "/pylon doctor")).toMatchObject({
		stdout: expect.stringContaining("no problems"),
		stderr: "",
	});
	const events = (await runPi(world, "--mode", "json", "/pylon doctor")).stdout.trim().split("\n").map(JSON.parse);
	expect(events.at(-1).entry).toMatchObject({ customType: "pylon.report", data: { subtitle: "no problems" } });
});
