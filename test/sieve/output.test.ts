import * as fc from "fast-check";
import { expect, test } from "vitest";
import { trim } from "../../extensions/sieve/output/trim.ts";
import { recall } from "../../extensions/sieve/recall.ts";
import { transcript } from "../shared/summary/transcript.ts";
import { source } from "./work.ts";

const trimmed = (result, command = "npm test") => trim({ command, result, handle: "h" });

test("escapes, redraws and repeats go; tabs, errors and the exit code stay", async () => {
	const log = `\x1b[32m\tok\x1b[0m\r\n1%\r50%\rerror: disk full\r100%\n${"still waiting\n".repeat(50)}\nCommand exited with code 2`;
	expect(await trimmed(log)).toBe(
		"\tok\nerror: disk full\n100%\nstill waiting\n[repeated 49 more times]\n\nCommand exited with code 2",
	);
});

test("a huge log keeps a failure that was drawn over", async () => {
	const log = `${source("a", 900)}\x1b[31merror: disk full\r50%\r100%\r\n${source("b", 900)}`;
	expect(await trimmed(log)).toContain("\nerror: disk full 100%\n");
});

test("a command that prints files keeps every line", async () => {
	const text = source("a", 900) + "the same long line\r\n".repeat(9);
	for (const command of ["cat a.ts", "cd x && sed -n 1,900p a.ts", "git --no-pager diff", "nl -ba a.ts | head -900"]) {
		expect(await trimmed(text, command)).toBe(text);
	}
	expect(await trimmed(text, "npm test | tail -900")).toContain("sieve_recall handle h");
});

test("nothing gets longer, and the exit code is never lost", async () => {
	const piece = fc.oneof(fc.string(), fc.constantFrom("\r", "\n", "\r\n", "\x1b[1m", "\x1b]0;", "FAIL x\n"));
	const log = fc.array(fc.tuple(piece, fc.oneof(fc.nat(5), fc.nat(3000))));
	await fc.assert(
		fc.asyncProperty(log, async (pieces) => {
			const result = `${pieces.map(([text, times]) => text.repeat(times)).join("")}\n\nCommand exited with code 3`;
			expect((await trimmed(result)).length).toBeLessThanOrEqual(result.length);
			expect(await trimmed(result)).toMatch(/Command exited with code 3$/);
		}),
	);
});

test("recall gives the exact text in pages, and finds results and arguments", async () => {
	const script = transcript();
	const text = `x${"🙂".repeat(20_000)}\tNeedle (1)`;
	const handle = script.call("bash", { command: "dump" }, text);
	script.call("write", { path: "a.ts", content: 'say("needle (1)");\n' });
	script.session.appendMessage({ role: "bashExecution", command: "x", output: "needle (1)", excludeFromContext: true });
	const ask = async (request, mask) => (await recall(script.branch(), request, mask)).text;

	const pages = await Promise.all([1, 2, 3, 4].map((page) => ask({ handle, page })));
	expect(pages.every((page) => page.isWellFormed())).toBe(true);
	expect(pages.map((page) => page.replace(/\n\[Page \d of 4\]$/, "")).join("")).toBe(text);
	const [, written, dumped, ...others] = (await ask({ query: "needle (1)" })).split("\n");
	expect(written).toContain('write.content: say("needle (1)");');
	expect(dumped).toContain(`${handle} (bash result, page 4)`);
	expect(others).toEqual([]);
	expect(await ask({ handle, query: "🙂", page: 2 })).toMatch(/\[More on page 3\]$/);
	expect(await ask({ query: "needle" }, (found) => found.replace(/needle/gi, "[masked]"))).toBe("No matches.");
	await expect(ask({ handle, page: 5 })).rejects.toThrow("only 4 pages");
	await expect(ask({ handle: "nope" })).rejects.toThrow("Search with query");
	await expect(ask({})).rejects.toThrow("Give a handle");
});
