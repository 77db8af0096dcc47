import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCheck } from "../../extensions/verify/run-check.ts";
import { scratch } from "../harness/scratch.ts";

const run = (command, options, cwd = scratch()) =>
	runCheck(
		{ name: "x", command, cwd },
		{ seconds: 60, signal: new AbortController().signal, mask: String, ...options },
	);

function isAlive(pid) {
	try {
		return process.kill(pid, 0) && !(existsSync("/proc") && /\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8")));
	} catch {
		return false;
	}
}

test.concurrent("a watch mode is stopped", async ({ expect }) => {
	const { problem } = await run("echo 'Found 0 errors. Watching for file changes.'; sleep 60");
	expect(problem).toContain("watch mode");
});

test.concurrent("a time-out ends the check", async ({ expect }) => {
	expect((await run("sleep 60", { seconds: 0.2 })).problem).toBe("timed out after 0.2s");
});

test.concurrent("a failure early in a log of megabytes is kept, masked", async ({ expect }) => {
	const mask = (text) => text.replaceAll("hunter2", "***");
	const { log, problem } = await run("seq 90000; echo FAIL hunter2; seq 300000; read x; echo $CI; exit 3", { mask });
	expect([problem, log.includes("FAIL ***"), log.length < 1.1e6, log.slice(-4)]).toEqual([
		"exit 3",
		true,
		true,
		"true",
	]);
});

test("cancelling kills the whole process tree", async () => {
	const [cwd, cancel] = [scratch(), new AbortController()];
	const outcome = run("sh -c 'sleep 60 & echo $! > pid; wait'", { signal: cancel.signal }, cwd);
	const pid = () => Number(existsSync(join(cwd, "pid")) && readFileSync(join(cwd, "pid"), "utf8"));
	await expect.poll(pid, { timeout: 20_000 }).toBeGreaterThan(0);
	cancel.abort();
	await expect(outcome).rejects.toThrow("aborted");
	await expect.poll(() => isAlive(pid()), { timeout: 20_000 }).toBe(false);
});
