import { expect, test } from "vitest";
import { capDiff } from "../../extensions/continuity/plan/work.ts";

test("a long diff keeps whole files and names the rest", () => {
	const file = (name, lines) => `diff --git a/${name} b/${name}\n${"+line\n".repeat(lines)}`;
	expect(capDiff(file("a.ts", 1) + file("big file.ts", 100) + file("c.ts", 1), 100)).toBe(
		`${file("a.ts", 1)}${file("c.ts", 1)}\nChanged too, but left out for length (read them): big file.ts`,
	);
});
