import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Log } from "../../extensions/heartbeat/log.ts";
import { matcherFor } from "../../extensions/heartbeat/pattern.ts";

test("however output and reads interleave, every character arrives once and no secret is split", async () => {
	const mask = (text) => text.replaceAll("secret", "******");
	const piece = fc.string({ unit: fc.constantFrom("sec", "ret", "\n", "a"), maxLength: 4 });
	await fc.assert(
		fc.property(fc.array(piece), (pieces) => {
			const log = new Log();
			let [position, seen] = [0, ""];
			for (const [index, output] of pieces.entries()) {
				log.append(output);
				const { text, next } = log.read(position, 10_000, index === pieces.length - 1, mask);
				[position, seen] = [next, seen + text];
			}
			expect(seen).toBe(mask(pieces.join("")));
		}),
	);
});

test("an endless log keeps its end, and counts what it dropped", () => {
	const log = new Log();
	for (let round = 0; round < 100; round++) log.append("123456789\n".repeat(10_000));
	expect(log.from(0).length).toBeLessThan(2_000_000);
	const { text, skipped, next } = log.read(0, 25, false, String);
	expect([text, skipped, next]).toEqual(["123456789\n123456789\n", 9_999_980, 10_000_000]);
});

test.each([
	["listening on \\d+", "\x1b[32mListening\x1b[0m on 80", true],
	["ready (dev", "READY (dev)", true],
	["(a+)+$", `${"a".repeat(60)}!`, false],
])("%s in %j: %s", (pattern, output, found) => expect(matcherFor(pattern)(output)).toBe(found));
