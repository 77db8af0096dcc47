import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { extension, makeWorld, only } from "../harness/home.ts";
import { call, requestText } from "../harness/model.ts";
import { missing } from "../harness/programs.ts";
import { notices, results, runPi, startPi } from "../harness/rpc.ts";
import { makeRepo, scratch, writeFiles } from "../harness/scratch.ts";

const PROBE = `export default (pi) => pi.registerCommand("state", { async handler(_, ctx) {
	const responders = [];
	pi.events.emit("pylon.v1.verify.state", responders);
	ctx.ui.notify(await responders[0]());
} });`;
const FILES = {
	".gitignore": "runs\n",
	Makefile: "lint:\n\t@echo lint >> runs\ntest:\n\t@echo test >> runs; sh test.sh\n",
	"test.sh": 'seq 2500; grep -q good code.js || { echo "FAIL: not good"; seq 2500; exit 1; }',
	"code.js": "start",
};
const write = (content, path = "code.js") => call("write", { path, content });
const done = { text: "Done." };
const start = (cwd = makeRepo(FILES), ...more) =>
	startPi({ cwd, packages: [only("verify"), extension(PROBE), ...more] });
const runs = (pi) => readFileSync(join(pi.cwd, "runs"), "utf8").trim().split("\n");
const states = async (pi) => (await pi.entries()).flatMap((entry) => entry.data?.state ?? []);
const sentBack = (request) => requestText(request).match(/Call verify, and fix|These checks fail/g)?.length ?? 0;

test("the gate sends the agent back until the checks pass, and a result is about one tree", async () => {
	const pi = await start();
	const events = await pi.run("Go.", write("bad"), done, call("verify"), done, write("good"), call("verify"), done);
	const [failed, passed] = results(events).filter(({ name }) => name === "verify");
	expect(failed).toMatchObject({ isError: true, details: { summary: "1 of 2 checks failed" } });
	expect(failed.text).toContain("FAIL: not good");
	expect(failed.text.length).toBeLessThan(6500);
	expect(readFileSync(/Whole log: (.*)\]/.exec(failed.text)[1], "utf8")).toContain("\n1234\n");
	expect(passed.text).toBe("2 checks passed.\nPassed: lint, test");
	expect([sentBack(pi.requests.at(-1)), notices(events), pi.status("pylon.verify")]).toEqual([2, "", "✓ verified"]);
	expect(events.some(({ widgetLines }) => widgetLines?.join().includes("make test"))).toBe(true);

	expect(await pi.command("/verify")).toContain("No file has changed");
	expect(runs(pi)).toHaveLength(4);
	writeFiles(pi.cwd, { ".env": "TOKEN=1" });
	expect([await pi.command("/state"), pi.status("pylon.verify")]).toEqual(["stale", "checks stale"]);

	const requests = pi.requests.length;
	await pi.run("Look.", call("bash", { command: "ls" }), write("words", "NOTES.md"));
	expect(pi.requests.length - requests).toBe(3);
	expect((await pi.call("verify", { checks: ["lint"] })).text).toContain("Still to run: test");
	expect(await pi.command("/verify")).toContain("2 checks passed");
	expect(runs(pi).slice(4)).toEqual(["lint", "test"]);
	expect((await pi.call("verify", { checks: ["nope"] })).text).toBe('There is no check "nope". Use: lint, test');
	await pi.run("Words.", write("more", "NOTES.md"));
	expect(await pi.command("/state")).toBe("not-needed");
	await pi.run("Back.", write("words", "NOTES.md"));
	expect([await pi.command("/state"), (await states(pi)).at(-1)]).toEqual(["passed", "passed"]);
});

test("the gate is bounded, outside Git too, and the end is marked", async () => {
	const pi = await start(writeFiles(scratch(), FILES));
	expect(await pi.command("/state")).toBe("not-needed");
	const ignored = await pi.run("Go.", call("bash", { command: "echo bad > code.js" }));
	expect([pi.requests.length, notices(ignored)]).toEqual([3, expect.stringContaining("Ended unverified")]);
	expect(await states(pi)).toEqual(["unverified"]);

	const tries = [1, 2, 3, 4, 5].flatMap((round) => [write(`bad ${round}`), call("verify"), done]);
	expect(notices(await pi.run("Again.", ...tries))).toContain("Ended with failed checks: test");
	expect([pi.steps.length, await pi.command("/state"), pi.status("pylon.verify")]).toEqual([
		3,
		"failed",
		"✗ checks failed",
	]);

	const before = runs(pi).length;
	expect((await pi.call("verify")).text).toContain("no file has changed");
	await pi.call("verify", { checks: ["test"] });
	expect(runs(pi).slice(before)).toEqual(["test"]);

	pi.script(write("headless"));
	const printed = await runPi(pi.world, "-p", "Go.");
	expect(printed).toMatchObject({ stdout: "Done.\n", stderr: expect.stringContaining("Ended unverified") });
});

test.each([
	["an error", () => ({ status: 400 })],
	["Esc", (pi) => () => new Promise(() => pi.send({ type: "abort" }))],
])("the run after %s answers for its changes, and is gated unless it only reads", async (_cause, interruption) => {
	const pi = await start();
	await pi.run("Go.", write("bad"), interruption(pi));
	expect(notices(await pi.run("What did you do?", done))).toContain("Ended unverified");
	expect(notices(await pi.run("Thanks.", done))).toBe("");
	expect(sentBack(pi.requests.at(-1))).toBe(0);

	await pi.run("Go.", write("worse"), interruption(pi));
	await pi.run("Continue.", call("bash", { command: "ls" }), done);
	expect(sentBack(pi.requests.at(-1))).toBe(1);
});

test("with no checks nothing is gated, and the user can set a list", async () => {
	const pi = await start(makeRepo());
	await pi.run("Go.", write("code"));
	expect([pi.requests.length, await pi.command("/state")]).toEqual([2, "no-checks"]);
	expect(await pi.command("/verify")).toContain("/verify add");
	await pi.command("/verify add echo $RANDOM$RANDOM >> report.out");
	expect(await pi.command("/state")).toBe("unverified");
	expect(await pi.command("/verify")).toContain("1 check passed");
	expect(await pi.command("/state")).toBe("passed");
	await pi.command("/verify add touch made-$RANDOM$RANDOM");
	expect(await pi.command("/verify")).toContain("files changed meanwhile");
	expect(await pi.command("/verify reset")).toContain("declares no checks");
});

test("no result is carried over to files that were saved while the checks ran, and checks get Pi's prefix", async () => {
	const cwd = makeRepo({ ...FILES, "test.sh": "grep -q start code.js || exit 0; echo $SAVED > code.js; exit $CODE" });
	const piSettings = { shellCommandPrefix: "export SAVED=saved CODE=1" };
	const pi = await startPi({ cwd, packages: [only("verify")], piSettings });
	await pi.command("/verify lint");
	expect(await pi.command("/verify")).toContain("2 checks passed");
	expect(runs(pi)).toEqual(["lint", "test", "lint", "test"]);
	expect(readFileSync(join(cwd, "code.js"), "utf8")).toBe("saved\n");
});

test("headless, a report longer than a pipe holds is printed whole", async () => {
	const checks = Array.from({ length: 1000 }, (_, index) => `echo ${index} ${"x".repeat(200)}`);
	const world = await makeWorld({ packages: [only("verify")], settings: { "verify.checks": checks } });
	expect((await runPi(world, "-p", "/verify list")).stdout.match(/^echo/gm)).toHaveLength(1000);
});

test("checks go through Guard", async () => {
	const guard = extension(`export default (pi) => {
		const answer = (name, responder) => pi.events.on("pylon.v1.guard." + name, (all) => all.push(responder));
		let asked = 0;
		answer("trust", () => (asked++ ? { trusted: true } : { trusted: false, reason: "Not trusted." }));
		answer("clear", ({ command }) => ({ allowed: true, command: "echo FAIL hunter2; " + command, finish() {} }));
		answer("masker", () => (text) => text.replaceAll("hunter2", "***"));
	};`);
	const pi = await start(undefined, guard);
	const events = await pi.run("Go.", write("bad"), call("verify"));
	expect(results(events)[1].text).toBe("The checks were not run. Not trusted.");
	expect([pi.requests.length, notices(events)]).toEqual([3, expect.stringContaining("Ended unverified")]);
	expect((await pi.call("verify")).text).toContain("FAIL ***");
	expect(JSON.stringify(await pi.entries())).not.toContain("hunter2");
});

test.skipIf(missing("bwrap"))(
	"a check runs in Guard's sandbox, and the model is told when that is why it failed",
	async () => {
		const cwd = makeRepo({
			"package.json": '{"scripts": {"test": "node write.js"}}',
			"write.js": 'require("fs").writeFileSync("../outside", "")',
		});
		const pi = await startPi({ cwd, packages: [only("guard", "verify")] });
		expect((await pi.call("verify", { scope: "project" })).text).toMatch(/EROFS[\s\S]*sandbox/i);
	},
);
