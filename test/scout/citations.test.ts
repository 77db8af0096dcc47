import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkCitations } from "../../extensions/scout/citations.ts";
import { scratch, writeFiles } from "../harness/scratch.ts";

const SOURCE = "const a = 1;\r\nfunction start(\r\n\tport) {}\r\n";
const project = () =>
	writeFiles(scratch(), { "src/app.ts": SOURCE, "my docs/a.md": "x", "app/(web)/[id].ts": "x", Makefile: "all:" });

test.each([
	["src/app.ts:2-3 `function start(port)` starts", undefined],
	["see `src/app.ts:1`, and (src/app.ts:3:2)", undefined],
	["`src/app.ts:1` `src/app.ts:2-3`", undefined],
	["**src/app.ts:L2–L3**: `function … {}`", undefined],
	["in my docs/a.md:1, app/(web)/[id].ts:1 and Makefile:1", undefined],
	["src/app.ts:2-4", "the file ends at line 3"],
	["src/app.ts:3-2", "not a range"],
	["`src/app.ts:1` `function start`", "that is at line 2"],
	["src/app.ts:1-3 `class Server`", "these lines do not say that"],
	["src/gone.ts:1-2", "no such file"],
	["gone.ts:7", "no such file"],
])("%s", async (report, problem) => {
	const { text, total } = await checkCitations(report, project());
	expect(total).toBeGreaterThan(0);
	expect(/\[✗ (.*?)\]/.exec(text)?.[1]).toBe(problem);
});

test("addresses, times and ratios are not citations", async () => {
	const text = "http://localhost:3000, example.com:443, 127.0.0.1:80, https://a.b/c:8 at 12:30, {port:80} 16:9";
	expect(await checkCitations(text, project())).toEqual({ text, total: 0, wrong: 0 });
});

test("a report is only ever added to", async () => {
	const cwd = project();
	const piece = fc.constantFrom("src/app.ts", "x.ts", ":", "1", "9", "-", "`", " ", "\n", "(", "\0", "/");
	await fc.assert(
		fc.asyncProperty(fc.array(piece, { maxLength: 30 }), async (pieces) => {
			const { text } = await checkCitations(pieces.join(""), cwd);
			expect(text.replace(/ \[✗ [^\]]*\]/g, "")).toBe(pieces.join(""));
		}),
	);
});
