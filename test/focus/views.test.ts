import { setImmediate } from "node:timers/promises";
import { colorToRgb, visibleWidth } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { footerLine } from "../../extensions/focus/footer-line.ts";
import { drawRow } from "../../extensions/focus/rows/row.ts";
import { ink, open, plain, theme } from "./stage.ts";

const FACTS = {
	workspace: "shop",
	branch: "feature/totals",
	model: "main",
	thinking: "high",
	context: { percent: 41.6 },
	cost: 1.234,
	statuses: { "pylon.mode": { text: "plan mode", tone: "warning" }, "pylon.verify": { text: "✓ passed" } },
};

const everyBlock = (a, b) => [
	{ kind: "heading", text: a },
	{ kind: "text", text: b },
	{ kind: "markdown", text: b },
	{ kind: "code", text: a },
	{ kind: "diff", text: `+${a}\n-${b}` },
	{
		kind: "fields",
		rows: [
			{ label: a, value: b },
			{ label: "Short", value: a },
		],
	},
	{
		kind: "list",
		items: [
			{ text: a, mark: "done", note: b },
			{ text: b, mark: "active", detail: a },
		],
	},
	{ kind: "table", columns: [{ title: a }, { title: "Cost", align: "right" }, { title: b }], rows: [[b, "1", a]] },
	{ kind: "chart", values: [1, 4, 8, 2], caption: a },
];

test("a report with every kind of block", () => {
	const view = {
		title: "Report",
		subtitle: "all blocks",
		blocks: everyBlock("First words", "More words, to wrap at the edge"),
	};
	expect(plain(ink.drawReport(view, theme, 40))).toMatchSnapshot();
});

test("a long todo list shows the open part", () => {
	const items = Array.from({ length: 12 }, (_, index) => ({
		text: `Step ${index + 1}`,
		mark: index < 4 ? "done" : "pending",
	}));
	expect(plain(ink.drawWidget({ title: "Todos", blocks: [{ kind: "list", items }] }, 3, theme, 40))).toBe(
		" Todos\n   ✓ Step 4\n   ○ Step 5\n   ○ Step 6\n   … 6 more",
	);
});

test("the footer drops whole segments as it narrows", () => {
	expect([90, 60, 40, 20].map((width) => plain([footerLine(FACTS, theme, width)]))).toEqual([
		" shop · feature/totals · plan mode · ✓ passed                 main high · ctx 42% · $1.23",
		" shop · plan mode · ✓ passed    main high · ctx 42% · $1.23",
		" plan mode · ✓ passed   ctx 42% · $1.23",
		" plan mode    $1.23",
	]);
});

describe("a tool row", () => {
	const outcome = (text, details) => ({ content: [{ type: "text", text }], details });
	const draw = (row) => plain(drawRow({ cwd: "/shop", state: "done", view: "compact", ...row }, theme, 60));
	const edit = {
		name: "edit",
		args: { path: "/shop/a.ts" },
		outcome: outcome("ok", { diff: "-1 old\n+1 new\n+2 more" }),
	};

	test.each([
		[{ name: "read", args: { path: "a.ts", offset: 5 }, outcome: outcome("x\ny\n") }, " ✓ read a.ts:5  2 lines"],
		[edit, " ✓ edit a.ts  +2 −1"],
		[
			{ name: "bash", args: { command: "make" }, state: "running", outcome: outcome("cc a\ncc b") },
			" ▸ bash make  cc b",
		],
		[
			{
				name: "bash",
				args: { command: "make" },
				state: "failed",
				durationMs: 2500,
				outcome: outcome("no\n\nCommand exited with code 2"),
			},
			" ✗ bash make  exit 2 · 2.5s",
		],
		[
			{ name: "other", args: { n: 1, topic: "cats" }, outcome: outcome("a\nb", { summary: "2 found" }) },
			" ✓ other cats  2 found",
		],
		[{ name: "read", args: { path: 7 }, state: "running" }, " ▸ read"],
	])("is one line: %#", (row, expected) => expect(draw(row)).toBe(expected));

	test("shows the end of a patch while it streams, without control characters", () => {
		const patch = "*** Begin Patch\n*** Update File: a.ts\n@@\n 1\n 2\n 3\n-old\n+\x1b[2Jne\x07";
		expect(draw({ name: "apply_patch", args: { patch }, state: "running" })).toBe(
			[" ▸ apply_patch a.ts", "@@", " 1", " 2", " 3", "-old", "+ne"].join("\n   │ "),
		);
	});

	test("expands to its diff", () => {
		expect(draw({ ...edit, view: "expanded" })).toBe(" ✓ edit a.ts  +2 −1\n   │ -1 old\n   │ +1 new\n   │ +2 more");
	});
});

test("every view fits widths 20 to 200, and lets no control character of its data through", async () => {
	const pieces = [
		"word ",
		"漢字かな",
		"👩‍💻",
		"🎉",
		"\t",
		"\n",
		"\r",
		"\x1b[2J",
		"\x1b]0;title\x07",
		"\x9b",
		"\u202e",
		"é",
		"x".repeat(70),
	];
	const nasty = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 8 });
	await fc.assert(
		fc.asyncProperty(
			nasty,
			nasty,
			fc.oneof(fc.integer({ min: 20, max: 30 }), fc.integer({ min: 20, max: 200 })),
			async (a, b, width) => {
				const view = { title: a, subtitle: b, blocks: everyBlock(a, b) };
				const choices = [
					{ id: "1", label: a, detail: b },
					{ id: "2", label: b },
				];
				const size = { width, height: 18 };
				const card = open({ kind: "card", asker: b, title: a, body: view.blocks, choices, dangerous: true }).draw(size);
				const columns = [{ title: a }, { title: b, align: "right" }, { title: "Last" }];
				const table = open({ kind: "grid", title: a, columns, rowCount: 1, rows: async () => [[b, a, a + b]] });
				table.draw(size);
				await setImmediate();
				const grid = ["\x1b[C", "\r", "\x1b"].flatMap((key) => [table.draw(size), table.press(key)][0]);
				const row = {
					name: "bash",
					cwd: "/",
					args: { command: a },
					state: "failed",
					outcome: { content: [{ type: "text", text: b }] },
				};
				const lines = [
					...ink.drawReport(view, theme, width),
					...ink.drawWidget(view, 5, theme, width),
					...card,
					...open({ kind: "picker", title: a, items: choices }).draw(size),
					...open({ kind: "input", title: a, hint: b, initial: a }).draw(size),
					...open({ kind: "input", title: a, initial: b, masked: true }).draw(size),
					...grid,
					...["compact", "comfortable", "expanded"].flatMap((density) =>
						drawRow({ ...row, view: density }, theme, width),
					),
					footerLine({ ...FACTS, workspace: a, branch: b, statuses: { other: { text: a } } }, theme, width),
				];
				for (const line of lines) {
					expect(visibleWidth(line), line).toBeLessThanOrEqual(width);
					expect(line.replace(/\p{Cc}\[[\d;]*m|\p{Cc}_pi:.*?\p{Cc}/gu, "")).not.toMatch(/[\p{Cc}\u202e]/u);
				}
			},
		),
		{ numRuns: 40 },
	);
});

test("every text colour of the theme has a contrast of 4.5:1 on every surface", () => {
	const luminance = (token) => {
		const { r, g, b } = colorToRgb(theme.colors[token]);
		const linear = (value) => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
		return 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
	};
	const tokens = Object.keys(theme.colors);
	const surfaces = tokens.filter((token) => token.endsWith("Bg"));
	const lines = /Bg$|^border|^scrollbar|^mdHr|^mdQuoteBorder/;
	const contrasts = tokens
		.filter((token) => !lines.test(token))
		.flatMap((token) => surfaces.map((surface) => [token, surface, luminance(token) / luminance(surface)]));
	expect(contrasts.length).toBeGreaterThan(200);
	expect(contrasts.filter(([, , contrast]) => contrast < 4.5)).toEqual([]);
});
