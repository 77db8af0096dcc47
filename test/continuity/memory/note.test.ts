import { symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { actOf } from "../../../extensions/continuity/memory/act.ts";
import { compileMatcher } from "../../../extensions/continuity/memory/matcher.ts";
import { EVENTS, noteFile, parseNote } from "../../../extensions/continuity/memory/note.ts";
import { scratch } from "../../harness/scratch.ts";

const CLEAN = parseNote("---\npaths: *.{ts,tsx}, src/db\nevents: before-run\n---\nUse the helper.\n");

test.each([
	[
		"a BOM, CRLF and blank lines",
		"\ufeff\r\n\r\n--- \r\n\r\npaths: *.{ts,tsx}, src/db\r\nevents: before-run\r\n\r\n---\r\n\r\nUse the helper.",
	],
	["other letter case, and singulars", "---\nPath: *.{ts,tsx}\nPATH : src/db\nEvent: Before Run\n---\nUse the helper."],
	["YAML's lists", "---\n# mine\npaths: [\"*.{ts,tsx}\", 'src/db']\nevents:\n\t- before_run\n---\nUse the helper."],
])("a note reads like a clean one with %s", (_form, text) => {
	expect(parseNote(text)).toEqual(CLEAN);
	expect(CLEAN).toMatchObject({ paths: ["*.{ts,tsx}", "src/db"], events: ["before-run"], text: "Use the helper." });
});

test.each([
	["Use the helper.", "must start with a header"],
	["---\nglob: *.ts\n---\nx", '"glob" is not a trigger'],
	["---\nevents: noon\n---\nx", '"noon" is not an event'],
	["---\n---\nx", "no trigger"],
	["---\ntools: edit\n---\n", "no text"],
	["---\nversion: 2\ntools: edit\n---\nx", "version is 2"],
])("a broken note names the cause: %#", (text, cause) => expect(() => parseNote(text)).toThrow(cause));

test("any note that is written reads back the same", async () => {
	const item = fc.string({ unit: fc.constantFrom(..."ab*/,{}[]\"'\\#: -漢", "---"), minLength: 1 });
	const items = fc.array(item, { maxLength: 3 });
	const text = fc.string({ unit: fc.constantFrom("a", "\n", "---", "paths: x") }).map((words) => `x${words}x`);
	const events = fc.array(fc.constantFrom(...EVENTS), { minLength: 1 });
	const notes = fc.record({
		paths: items,
		changes: items,
		commands: items,
		tools: items,
		events,
		text,
		byAgent: fc.boolean(),
	});
	await fc.assert(
		fc.property(notes, (note) => void expect(parseNote(noteFile(note))).toEqual(note)),
		{ numRuns: 500 },
	);
});

test.each([
	["paths: *.sql", { paths: ["db/.old/a.sql"] }, true],
	["paths: *.{ts,tsx}", { paths: ["a.tsx"] }, true],
	["paths: ./src/db/", { paths: ["src/db/pool.ts"] }, true],
	["paths: src\\db\\*.ts", { paths: ["src/db/pool.ts"] }, true],
	["paths: app/[id]/page.tsx", { paths: ["app/[id]/page.tsx"] }, true],
	["paths: src/db", { paths: ["lib/src/db/pool.ts", "src/dbx"] }, false],
	["changes: *.sql", { paths: ["a.sql"] }, false],
	["changes: *.sql", { paths: ["a.sql"], changes: ["a.sql"] }, true],
	["commands: git commit", { commands: [["/usr/bin/git", "-C", "x", "commit", "-m", "y"]] }, true],
	[
		"commands: git commit",
		{
			commands: [
				["echo", "git", "commit"],
				["git", "log"],
			],
		},
		false,
	],
	["commands: npm test", { commands: [["C:\\Tools\\NPM.cmd", "test"]] }, true],
	["paths: docs/caf\u00e9.md", { paths: ["Docs/cafe\u0301.MD"] }, true],
	["tools: Edit", { tool: "edit" }, true],
])("%s on %j fires: %s", (header, act, fires) => {
	const match = compileMatcher([parseNote(`---\n${header}\n---\nx`)]);
	expect(match({ tool: "read", paths: [], changes: [], commands: [], ...act }).length).toBe(Number(fires));
});

test("a path counts by its place in the project, also through a link or as PowerShell spells it", async () => {
	const [root, link] = [scratch(), join(scratch(), "link")];
	symlinkSync(root, link);
	const around = { cwd: root, root, parseShell: async () => undefined };
	expect((await actOf("write", { path: join(link, "new/a.sql") }, around)).changes).toEqual(["new/a.sql"]);
	expect((await actOf("powershell", { command: "type db\\a.sql" }, around)).paths).toContain("db/a.sql");
});
