import * as fc from "fast-check";
import { expect, test } from "vitest";
import { digestHugeLog, digestLog } from "../../extensions/shared/log-digest.ts";

const noise = Array.from({ length: 5000 }, (_, index) =>
	index % 2 ? `✓ handles error case ${index}` : `ERROR retrying connection ${index}`,
);

test.each([
	["--- FAIL: TestSum (0.00s)", "    sum_test.go:9: got 3, want 4"],
	["src/a.ts(3,1): error TS2322: Type 'string' is not a number.", "  const a: number = 'x'"],
	["AssertionError [ERR_ASSERTION]: 2 == 3", "    at sum.test.js:1:70"],
	["not ok 7 - adds", "  actual: 3"],
	["thread 'adds' panicked at src/lib.rs:4:5:", "  left: 3"],
	["E   assert 3 == 4", "test_sum.py:4"],
])("finds %s anywhere in 5,000 noisy lines", (...failure) => {
	for (const at of [0, 40, 2500, 4900, 5000]) {
		const digest = digestLog(["start", ...noise.toSpliced(at, 0, ...failure), "end"].join("\n"), 4000);
		expect(digest).toContain(failure.join("\n"));
		expect(digest).toMatch(/^start\n.*\nend$/s);
	}
});

test("a short log loses only its escapes and redraws", () => {
	expect(digestLog("\x1b[31mred\x1b[0m\r\n10%\r100%\n", 200)).toBe("red\n100%");
});

test("a huge log, taken in slices, has the same digest", async () => {
	const log = ["", ...noise, "", "", ...noise, "not ok 7\r", ...noise, "a\rb", ""].join("\n");
	expect(await digestHugeLog(log, 4000)).toBe(digestLog(log, 4000));
});

test("stays within its budget, and accounts for every line", async () => {
	const line = fc.oneof(fc.stringMatching(/^[a-z]{1,600}$/, { size: "+1" }), fc.constant("Error: no"));
	await fc.assert(
		fc.property(fc.array(line, { minLength: 1, size: "+1" }), fc.integer({ min: 200, max: 3000 }), (lines, budget) => {
			const digest = digestLog(lines.join("\n"), budget);
			expect(digest.length).toBeLessThanOrEqual(budget);
			const sizes = digest.split("\n").map((kept) => {
				const [, from, to] = /^\[… lines (\d+)-(\d+)/.exec(kept) ?? [0, 1, 1];
				return to - from + 1;
			});
			expect(sizes.reduce((sum, size) => sum + size)).toBe(lines.length);
		}),
	);
});
