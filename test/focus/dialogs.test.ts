import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { open, plain } from "./stage.ts";

const [UP, DOWN, RIGHT, ENTER, ESCAPE] = ["\x1b[A", "\x1b[B", "\x1b[C", "\r", "\x1b"];
const SIZE = { width: 64, height: 18 };
const CARD = {
	kind: "card",
	asker: "Guard",
	title: "Delete a folder?",
	dangerous: true,
	initial: "deny",
	body: [{ kind: "code", text: "rm -r drafts" }],
	choices: [
		{ id: "once", label: "Allow once" },
		{ id: "always", label: "Always", detail: "deleting drafts, in this project" },
		{ id: "deny", label: "Deny" },
		{ id: "guide", label: "Deny with guidance", prompt: "What instead?" },
	],
};

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function armed(card = CARD) {
	const dialog = open(card);
	vi.advanceTimersByTime(400);
	return dialog;
}

const press = (dialog, ...keys) => {
	for (const key of keys) dialog.press(key);
	return dialog.replies;
};

describe("a card", () => {
	test("shows who asks, the exact thing and the choices, with the safe one preselected", () => {
		expect(plain(armed().draw(SIZE))).toMatchSnapshot();
		expect(press(armed(), ENTER)).toEqual([{ id: "deny" }]);
		expect(press(armed(), UP, ENTER)).toEqual([{ id: "always" }]);
		expect(press(armed(), ESCAPE)).toEqual([undefined]);
	});

	test("is not answered by typing that was under way, however long it goes on", () => {
		const dialog = open(CARD);
		for (const key of [..."and then run the tests", UP, ENTER, ESCAPE]) {
			vi.advanceTimersByTime(200);
			dialog.press(key);
		}
		vi.advanceTimersByTime(1000);
		expect(press(dialog, ".", ENTER)).toEqual([]);
		vi.advanceTimersByTime(400);
		expect(press(dialog, ENTER)).toEqual([{ id: "deny" }]);
	});

	test("takes guidance, but not an empty one", () => {
		expect(press(armed(), DOWN, ENTER, ENTER, "move it", ENTER)).toEqual([{ id: "guide", text: "move it" }]);
	});

	test.each([64, 20])("scrolls through all of a long command at width %i, within its height", (width) => {
		const words = Array.from({ length: 60 }, (_, index) => `word${index}`);
		const dialog = armed({ ...CARD, body: [{ kind: "code", text: words.join("\n") }] });
		const frames = words.map(() => [dialog.draw({ ...SIZE, width }), dialog.press(RIGHT)][0]);
		expect(plain(frames[0])).toMatch(/↓ \d+ more/);
		expect(new Set(plain(frames.flat()).match(/word\d+/g))).toEqual(new Set(words));
		expect(Math.max(...frames.map((frame) => frame.length))).toBeLessThanOrEqual(SIZE.height);
	});

	test("shows what an escape sequence would hide", () => {
		const dialog = armed({ ...CARD, body: [{ kind: "code", text: "ls \x1b]0;; touch hidden\x07" }] });
		expect(plain(dialog.draw(SIZE))).toContain("touch hidden");
	});
});

describe("a picker", () => {
	const items = ["alpha", "beta", "gamma"].map((id) => ({ id, label: id, detail: `${id.length} letters` }));
	const picker = {
		kind: "picker",
		title: "Letters",
		items,
		preview: async (id) => [{ kind: "text", text: `About ${id}` }],
	};

	test("filters as the user types, and previews the selection", async () => {
		const dialog = open(picker);
		press(dialog, "a", "m");
		await vi.runAllTimersAsync();
		expect(plain(dialog.draw(SIZE))).toMatchSnapshot();
		expect(press(dialog, ENTER)).toEqual([{ id: "gamma" }]);
	});

	test("picks nothing when nothing matches", () => {
		expect(press(open(picker), "z", DOWN, ENTER)).toEqual([]);
	});
});

test("a text field continues from its initial text", () => {
	expect(press(open({ kind: "input", title: "Seconds", initial: "30" }), "0", ENTER)).toEqual([{ text: "300" }]);
});

test("a masked field shows dots, and answers with the text", () => {
	const dialog = open({ kind: "input", title: "Password", masked: true });
	press(dialog, "h", "\x1b[200~unter 22\x1b[201~", "\x7f");
	expect(plain(dialog.draw(SIZE))).toMatch(/› •{8} +│/);
	expect(press(dialog, ENTER)).toEqual([{ text: "hunter 2" }]);
});

describe("a grid", () => {
	const columns = [{ title: "id", align: "right" }, ...["name", "note", "last"].map((title) => ({ title }))];
	const rowAt = (index) => [`${index + 1}`, `customer ${index + 1}`, `${"long ".repeat(20)}end`, `tail ${index + 1}`];

	function openGrid(rows) {
		const dialog = open({ kind: "grid", title: "q_1", columns, rowCount: 1_000_000, rows });
		return async (...keys) => {
			for (const key of keys) {
				dialog.draw(SIZE);
				dialog.press(key);
			}
			dialog.draw(SIZE);
			await vi.runAllTimersAsync();
			return plain(dialog.draw(SIZE));
		};
	}

	test("scrolls both ways, fetches only what is in sight, and opens a row in full", async () => {
		const rows = vi.fn(async (offset, limit) => Array.from({ length: limit }, (_, index) => rowAt(offset + index)));
		const screenAfter = openGrid(rows);
		expect(await screenAfter()).toMatchSnapshot();
		expect(await screenAfter(" ", DOWN)).toMatch(/❯ 14 {2}customer 14/);
		expect(await screenAfter("G", RIGHT, RIGHT, RIGHT, RIGHT)).toMatch(
			/1,000,000\/1,000,000 {2}← 2 .*❯ long .* tail 1000000/s,
		);
		expect(await screenAfter(ENTER)).toMatch(/name +customer 1000000.*end/s);
		expect(await screenAfter(ESCAPE, "g")).toContain("tail 1 ");
		expect(rows.mock.calls.map(([, limit]) => limit)).toEqual([12, 12, 12, 12, 12]);
	});

	test("says why rows cannot be fetched", async () => {
		expect(await openGrid(() => Promise.reject(new Error("It has expired.")))()).toContain("It has expired.");
	});
});
