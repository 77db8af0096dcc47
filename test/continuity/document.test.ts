import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkedPlan, parsePlan } from "../../extensions/continuity/plan/document.ts";
import { planText } from "../../extensions/shared/records/plan.ts";

test("any plan comes back unchanged from the editor", async () => {
	const pieces = ["word", " ", "\n", "\r\n", "- ", "1. ", "## Steps", "# goal:", "#", "漢字", "\t", "*"];
	const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 6 });
	const some = text.map((words) => `${words}x`);
	const list = fc.array(text, { maxLength: 3 });
	const drafts = fc.record({
		goal: some,
		approach: text,
		workingSet: list,
		acceptance: list,
		steps: fc.array(some, { minLength: 1 }),
	});
	await fc.assert(
		fc.property(drafts, (draft) => {
			const plan = checkedPlan(draft);
			expect(parsePlan(planText(plan))).toEqual(plan);
		}),
		{ numRuns: 500 },
	);
});

test("a plan as people type it reads like a clean one", () => {
	const typed = "\ufeff\r\n# GOAL:\r\nShip it\r\n\r\n###steps\r\n1) First\r\n   of all\r\n\r\n  * Second\r\nThird\r\n";
	expect(parsePlan(typed)).toMatchObject({ goal: "Ship it", steps: ["First of all", "Second", "Third"] });
});

test.each([
	["Ship it\n## Steps\n- a", "must start with a section"],
	["## Goal\nShip it", 'nothing under "Steps"'],
	["## Goal\nShip it\n## Steps\n- a\n## Risks\n- b", '"## Risks" is not a section'],
	[`## Goal\n${"x".repeat(50_000)}`, "40000 characters at most"],
])("a plan that cannot be used names the cause: %#", (text, cause) => expect(() => parsePlan(text)).toThrow(cause));
