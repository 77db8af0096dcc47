import { expect, test } from "vitest";
import { todosFor, updateTodos } from "../../extensions/continuity/plan/todos.ts";
import { todosText } from "../../extensions/shared/records/plan.ts";
import { only } from "../harness/home.ts";
import { call } from "../harness/model.ts";
import { startPi } from "../harness/rpc.ts";

const TODOS = updateTodos(
	[],
	[{ text: "Parse", status: "done" }, { text: "Check", status: "active" }, { text: "Print" }],
);

test("one call adds and updates many, by id or by wording", () => {
	const todos = updateTodos(TODOS, [{ id: 2, status: "done" }, { text: "print.", status: "active" }, { text: "Ship" }]);
	expect(todosText(todos)).toBe("1. [done] Parse\n2. [done] Check\n3. [active] print.\n4. [pending] Ship");
});

test("a bad change leaves all as it was", () => {
	expect(() =>
		updateTodos(TODOS, [
			{ id: 2, status: "done" },
			{ id: 9, status: "done" },
		]),
	).toThrow("no todo 9");
	expect(TODOS[1].status).toBe("active");
	expect(() =>
		updateTodos(
			[],
			Array.from({ length: 101 }, (_, index) => ({ text: `Step ${index}` })),
		),
	).toThrow("100 todos");
});

test("replanning keeps progress and finished work", () => {
	expect(todosText(todosFor(["Lint", "check."], TODOS))).toBe("1. [done] Parse\n4. [pending] Lint\n2. [active] Check");
});

test("todos work without a plan, show while work runs, and follow fork and resume", async () => {
	const pi = await startPi({ packages: [only("continuity")] });
	const events = await pi.run(
		"Start.",
		call("pylon_todos", { todos: [{ text: "Parse", status: "active" }, { text: "Print" }] }),
	);
	expect(events.findLast(({ widgetLines }) => widgetLines).widgetLines).toEqual(["Todos · 0/2", "▸ Parse", "○ Print"]);
	expect(pi.widget("pylon.todos")).toBeUndefined();
	await pi.run("Go on.", call("pylon_todos", { todos: [{ id: 1, status: "done" }] }));

	const resumed = await startPi({ world: pi.world, args: ["--continue"] });
	expect(await resumed.command("/todos")).toBe("Todos · 1/2\n✓ Parse\n○ Print");

	const { messages } = await pi.send({ type: "get_fork_messages" });
	await pi.send({ type: "fork", entryId: messages[1].entryId });
	expect(await pi.command("/todos")).toBe("Todos · 0/2\n▸ Parse\n○ Print");
});
