import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { CONTROLS, extension, only } from "../harness/home.ts";
import { call, requestText, textOf } from "../harness/model.ts";
import { missing } from "../harness/programs.ts";
import { results, startPi } from "../harness/rpc.ts";
import { makeRepo } from "../harness/scratch.ts";
import { startTerminal } from "../harness/terminal.ts";
import { cacheBreaks, source } from "./work.ts";

const project = (...names) => ({
	cwd: makeRepo({ "a.ts": source("a", 20), "b.ts": source("b", 20) }),
	packages: [only("sieve", ...names), CONTROLS],
	settings: { "sieve.keepTokens": 2000 },
});
const noise = (steps = 14) =>
	Array.from({ length: steps }, (_, step) => call("bash", { command: `seq -f 'noise ${step} %g' 400` }));
const foldsOf = async (pi) => (await pi.entries()).filter(({ customType }) => customType === "pylon.fold");
const reads = ["a.ts", "b.ts"].map((path) => call("read", { path }));
const changeB = call("bash", { command: "echo changed > b.ts" });

test("one long run folds on the way, and is the same after a reload and a resume", async () => {
	const pi = await startPi(project("core"));
	const edit = call("edit", { path: "a.ts", edits: [{ oldText: "a_3 ", newText: "a_three " }] });
	const events = await pi.run("Tidy up.", ...reads, edit, changeB, ...noise(), { text: "All tidy." });
	expect(results(events)).toHaveLength(18);

	const folded = requestText(pi.requests.at(-1));
	expect(folded).toMatch(/a_three .*read before editing\nb.ts.*<user>Tidy up.<\/user>/s);
	expect(folded).not.toMatch(/a_3 |b_1 |noise 0 1\n/);
	const breaks = cacheBreaks(pi.requests);
	expect(breaks.length).toBeGreaterThan(0);
	expect(await foldsOf(pi)).toHaveLength(breaks.length);
	const stored = (await pi.entries()).flatMap(({ message }) => (message ? textOf(message.content) : []));
	expect(stored).toEqual(expect.arrayContaining(["Tidy up.", source("b", 20)]));

	const [, handle] = /^(\w+) bash seq -f 'noise 2 /m.exec(requestText(breaks[0]));
	expect((await pi.call("sieve_recall", { handle })).text).toMatch(/^noise 2 1\n.*noise 2 400\n$/s);
	expect(await pi.command("/tokens")).toMatch(/Context over.*Sieve.* \d folds?/s);

	const leaf = (await pi.entries()).at(-1).id;
	const next = async (session) => {
		await session.command(`/do-tree ${leaf}`);
		await session.run("Next.");
		return pi.requests.at(-1);
	};
	const expected = await next(pi);
	await pi.command("/do-reload");
	expect(await next(pi)).toEqual(expected);
	await pi.stop();
	expect(await next(await startPi({ world: pi.world, args: ["--continue"] }))).toEqual(expected);
});

test("the working set takes numbered edits with no new read, also after a patch", async () => {
	const pi = await startPi({ ...project("edit"), model: { id: "gpt-5" }, args: ["--model", "script/gpt-5"] });
	const lastTag = (request) => [...requestText(request).matchAll(/\[tag (\w+)\]/g)].at(-1)[1];
	const insert = (request) =>
		call("edit", { path: "a.ts", tag: lastTag(request), edits: [{ after: 0, newText: "// top" }] });
	const [first] = source("a", 1).split("\n");
	const patch = `*** Begin Patch\n*** Update File: a.ts\n*** Move to: c.ts\n@@\n-${first}\n+// one\n+// two\n*** End Patch`;
	const editFromFold = (request) => {
		const [, line] = /^(\d+)\|export const a_9 /m.exec(requestText(request));
		return call("edit", { path: "c.ts", tag: lastTag(request), edits: [{ start: Number(line), newText: "// nine" }] });
	};
	const events = await pi.run("Edit.", reads[0], insert, call("apply_patch", { patch }), ...noise(), editFromFold);
	expect(results(events).filter(({ isError }) => isError)).toEqual([]);
	expect(requestText(pi.requests.at(-1))).toMatch(
		/<file path="c.ts">\n\[tag \w+\]\n\[lines 1-22\]\n1\|\/\/ top\n2\|\/\/ one/,
	);
	expect(readFileSync(join(pi.cwd, "c.ts"), "utf8")).toMatch(/a_8 .*\n\/\/ nine\n.*a_10 /);
});

test("files that the shell printed are in the working set while they last, without numbers that edit would refuse", async () => {
	const pi = await startPi(project("guard", "edit"));
	const print = call("bash", { command: "head -50 b.ts; tail -3 a.ts" });
	await pi.run("Look.", call("read", { path: "a.ts", limit: 1 }), print, changeB, ...noise());
	expect(requestText(pi.requests.at(-1))).toMatch(
		/\[lines 1-1\]\n1\|export.*\n\[lines 18-20\]\nexport const a_18 .*\n.*\n.*\n<\/file>\n\n.*read before editing\nb.ts/,
	);
});

test("it does not fold where a compaction is proposed, and keeps what others propose", async () => {
	const proposer = (entry) =>
		extension(`export default (pi) => pi.on("turn_end", (event) => ({ entries: [${entry}] }));`);
	const run = async (entry) => {
		const pi = await startPi({ ...project(), packages: [proposer(entry), only("sieve")] });
		await pi.run("Go.", ...noise());
		return pi;
	};
	const keepsAll =
		'{ type: "compaction", summary: "s", firstKeptEntryId: event.context.contextEntries.find((it) => it.sourceEntry.message?.role === "user").sourceEntry.id }';
	expect(await foldsOf(await run(keepsAll))).toEqual([]);
	const pi = await run('{ type: "custom", customType: "theirs" }');
	expect(await foldsOf(pi)).not.toEqual([]);
	expect((await pi.entries()).filter(({ customType }) => customType === "theirs")).toHaveLength(15);
});

test("a huge log keeps its start, failure, end and exit code, and the rest can be recalled", async () => {
	const pi = await startPi(project());
	const { text, isError } = await pi.call("bash", {
		command: "seq 3000; echo 'FAIL the middle'; seq 3001 9000; exit 3",
	});
	expect(text).toMatch(/^1\n2\n.*FAIL the middle.*\n9000\n.*Command exited with code 3$/s);
	expect(isError).toBe(true);
	expect(text).not.toContain("\n1500\n");
	const [, handle] = /handle (\w+)/.exec(text);
	expect((await pi.call("sieve_recall", { handle })).text).toContain("\n1500\n");
});

test("with Guard, no secret comes back through a fold, a trimmed log or recall", async () => {
	const secret = "s3cr3t-Value-9f8e7d6c5b4a";
	const pi = await startPi(project("guard", "edit"));
	writeFileSync(join(pi.cwd, ".env"), `API_TOKEN=${secret}\n`);
	writeFileSync(join(pi.cwd, "a.ts"), `const before = "${secret}";\nconst other = 1;\n`);
	writeFileSync(join(pi.cwd, "log.sh"), "cat a.ts; seq 9000");
	const edit = call("edit", { path: "a.ts", edits: [{ oldText: "before", newText: "after" }] });
	const events = await pi.run("Go.", reads[0], edit, call("bash", { command: "sh log.sh" }), ...noise());
	expect(requestText(pi.requests.at(-1))).toContain("2|const other = 1;");
	const [, handle] = /^const after.*handle (\w+)/s.exec(results(events)[2].text);
	expect((await pi.call("sieve_recall", { handle })).text).toMatch(/^const after = /);
	expect((await pi.call("sieve_recall", { query: "s3cr3t" })).text).toBe("No matches.");
	expect(JSON.stringify([pi.requests, await pi.entries()])).not.toContain(secret);
});

test("what an earlier handler did to a result holds: its notes stay, and its changes are not undone", async () => {
	const editor = extension(`export default (pi) => pi.on("tool_result", ({ content: [{ text }] }) =>
		({ content: ["A note", text.replaceAll("private", "x")].map((text) => ({ type: "text", text })) }));`);
	const pi = await startPi({ ...project(), packages: [editor, only("sieve")] });
	const { text } = await pi.call("bash", { command: "seq -f 'private line %g of a long log' 9000" });
	expect(text).toMatch(/^A note\n.*x line 9000 .*\[Showing lines.*sieve_recall/s);
	expect(text).not.toContain("private");
});

test("a compaction after a fold has each prompt once", async () => {
	const pi = await startPi({ ...project("continuity"), piSettings: { compaction: { keepRecentTokens: 20 } } });
	await pi.run("The first task.");
	await pi.run("The second task.", ...noise());
	expect(await foldsOf(pi)).not.toEqual([]);
	await pi.send({ type: "compact" });
	await pi.run("The third task.", ...noise());
	expect(requestText(pi.requests.at(-1)).match(/The \w+ task/g)).toEqual(
		["first", "second", "third"].map((nth) => `The ${nth} task`),
	);
});

test("observing changes nothing and estimates; /sieve savings replays stored sessions and files", async () => {
	const pi = await startPi(project());
	expect(await pi.command("/sieve savings")).toContain("There is no session in");
	expect(await pi.command("/sieve observe")).toContain("observing");
	await pi.run("Make noise.", ...noise(40), call("bash", { command: "yes again | head -50" }));
	expect(requestText(pi.requests.at(-1))).toMatch(/noise 0 1\n.*(again\n){50}/s);
	expect(await pi.command("/sieve")).toMatch(/\d+ folds would have saved about \$0.\d+, \d+% of the input bill/);

	const requests = pi.requests.length;
	const table = await pi.command("/sieve savings");
	expect(table).toMatch(/Make noise. +42 +\$[\d.]+ +\$[\d.]+ +0\.\d\d/);
	expect(pi.log.flatMap(({ widgetLines }) => widgetLines ?? [])).toContain("Sieve is replaying session 1 of 1…");
	const { sessionFile } = await pi.send({ type: "get_state" });
	writeFileSync(join(pi.cwd, "old.jsonl.gz"), gzipSync(readFileSync(sessionFile)));
	writeFileSync(join(pi.cwd, "other.jsonl"), "{}\n");
	expect(await pi.command("/sieve savings .")).toBe(`${table}\nSkipped other.jsonl: it is not a Pi session.`);
	expect(pi.requests).toHaveLength(requests);

	await pi.command("/sieve disable");
	await pi.run("More.", ...noise(1));
	expect(await foldsOf(pi)).toEqual([]);
	await pi.command("/sieve enable");
	await pi.run("More.");
	expect(await foldsOf(pi)).toHaveLength(1);
});

describe.skipIf(missing("tmux"))("in a terminal", () => {
	test("the transcript stays whole, with one quiet line for the fold", async () => {
		const terminal = await startTerminal({ ...project("focus"), rows: 70 });
		await terminal.submit("Make noise.", ...noise(), { text: "Quiet again." });
		expect(await terminal.see("Quiet again.")).toMatch(
			/Make noise.*noise 0 .*Sieve folded earlier steps: \S+ → .*noise 13 /s,
		);
	});
});
