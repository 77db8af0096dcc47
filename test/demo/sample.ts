// The demo's project and its scripted model's part. The journey test plays the same.
import { call } from "../harness/model.ts";

export const GOAL = "Support discount codes in the cart total";

export const FILES = {
	"package.json": `${JSON.stringify({ name: "shop", type: "module", scripts: { test: "node --test" } }, null, 2)}\n`,
	"cart.js": `/** Prices are whole cents. */
export function total(items) {
  return items.reduce((sum, item) => sum + item.price * item.quantity, 0);
}
`,
	"cart.test.js": `import assert from "node:assert/strict";
import test from "node:test";
import { total } from "./cart.js";

const items = [{ price: 333, quantity: 3 }];

test("adds up the items", () => assert.equal(total(items), 999));
`,
};

export const PLAN = {
	goal: GOAL,
	approach: "Give total() an optional code, and look its percentage up in a small table.",
	workingSet: ["cart.js, cart.test.js"],
	constraints: ["Calls without a code behave as before"],
	acceptance: ["SAVE10 takes 10% off, in whole cents"],
	steps: ["Test a discounted total", "Apply the code in total()", "Get the checks to pass"],
};

const replace = (path, oldText, newText) => call("edit", { path, edits: [{ oldText, newText }] });
const tick = (done, active) =>
	call("pylon_todos", {
		todos: [done && { id: done, status: "done" }, active && { id: active, status: "active" }].filter(Boolean),
	});

export const PLANNING = [
	{ text: "I'll find where the total is worked out.", ...call("symbol_search", { query: "total" }) },
	call("read", { path: "cart.js" }),
	call("read", { path: "cart.test.js" }),
	call("submit_plan", PLAN),
];

export const BUILDING = [
	tick(undefined, 1),
	replace(
		"cart.test.js",
		"999));\n",
		'999));\ntest("takes 10% off", () => assert.equal(total(items, "SAVE10"), 899));\n',
	),
	tick(1, 2),
	replace(
		"cart.js",
		FILES["cart.js"],
		`const PERCENT_OFF = new Map([["SAVE10", 10]]);

/** Prices are whole cents. */
export function total(items, code) {
  const full = items.reduce((sum, item) => sum + item.price * item.quantity, 0);
  return full * (1 - (PERCENT_OFF.get(code) ?? 0) / 100);
}
`,
	),
	tick(2, 3),
	// It tries to finish here without running the checks, and the gate sends it back.
	{ text: "Discount codes are in." },
	call("verify"),
	{
		text: "The total came out as 899.1: it needs rounding to whole cents.",
		...replace(
			"cart.js",
			"full * (1 - (PERCENT_OFF.get(code) ?? 0) / 100)",
			"Math.round(full * (1 - (PERCENT_OFF.get(code) ?? 0) / 100))",
		),
	},
	call("verify"),
	tick(3),
	{ text: "`total(items, code)` now applies SAVE10 and rounds to whole cents. The checks pass." },
];
