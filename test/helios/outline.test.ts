import * as fc from "fast-check";
import { expect, test } from "vitest";
import { outlineOf } from "../../extensions/helios/browser/tree.ts";
import { pageOf, References } from "../../extensions/helios/outline.ts";

function linesOf(nodes, secrets) {
	let last = 0;
	return outlineOf(nodes, new References(() => ++last), secrets).lines;
}
const node = (role, ...children) => ({ role, children });

test("prose reads as prose, and only controls have references", () => {
	const link = { role: "link", name: "guide", ref: "f1e9", url: "/guide" };
	const tree = node(
		"main",
		{ role: "heading", level: 1, name: "Title", ref: "f1e1" },
		node("generic", node("paragraph", "Read the", link, ",", { role: "emphasis", text: "now" }, ".")),
		node("list", node("listitem", "One", node("list", node("listitem", "Two")))),
		node(
			"table",
			node(
				"row",
				{ role: "cell", name: "A" },
				node("cell", { role: "button", name: "Go", ref: "f1e3", disabled: true }),
			),
		),
	);
	expect(linesOf([tree], new Set())).toEqual([
		"main:",
		" # Title",
		" Read the [guide](e1), now.",
		" - One",
		"  - Two",
		" table:",
		'  | A | [button "Go" e2 disabled] |',
	]);
});

test("a password shows neither in its field nor in a name that it is part of", () => {
	const field = { role: "textbox", ref: "e1", text: "hunter 22" };
	const form = [{ role: "checkbox", name: "Keep hunter 22", ref: "e2" }, field];
	expect(linesOf(form, new Set(["hunter 22"]))).toEqual(['[checkbox "Keep ••••" e1] [textbox e2 = ••••]']);
	expect(linesOf([field], undefined)).toEqual(["[textbox e1 = ••••]"]);
});

test("pages are bounded, well formed, and together the whole text", async () => {
	const text = fc.string({ unit: fc.constantFrom("a", " ", "\n", "😀"), minLength: 30, maxLength: 200 });
	await fc.assert(
		fc.asyncProperty(text, async (whole) => {
			const total = Number(/of (\d+)/.exec(pageOf(whole, 1, 20))[1]);
			const pages = Array.from({ length: total }, (_, index) =>
				pageOf(whole, index + 1, 20).replace(/\n\[Page.*$/, ""),
			);
			expect(pages.join("")).toBe(whole);
			expect(pages.every((page) => page.length <= 20 && page.isWellFormed())).toBe(true);
			expect(() => pageOf(whole, total + 1, 20)).toThrow("There is no page");
		}),
	);
});
