import type { Todo } from "../../shared/records/plan.ts";
import { oneLine, wording } from "../../shared/text.ts";

export const MOST_TODOS = 100;
export const LONGEST_TODO = 500;

export const isOpen = ({ status }: Todo): boolean => status === "pending" || status === "active";

const nextId = (todos: Todo[]) => Math.max(0, ...todos.map(({ id }) => id)) + 1;

/** Applies all the changes or none. A text with no id adds a todo, unless one is already worded that way. */
export function updateTodos(before: Todo[], changes: Partial<Todo>[]): Todo[] {
	const todos = before.map((todo) => ({ ...todo }));
	for (const { id, status, text: typed = "" } of changes) {
		const text = oneLine(typed);
		if (text.length > LONGEST_TODO)
			throw new Error(`A todo has ${LONGEST_TODO} characters at most, not ${text.length}.`);
		const todo = todos.find((known) => (id === undefined ? wording(known.text) === wording(text) : known.id === id));
		if (todo) Object.assign(todo, { status: status ?? todo.status, text: text || todo.text });
		// Models often number the todos that they add.
		else if (text) todos.push({ id: id && id > 0 ? id : nextId(todos), text, status: status ?? "pending" });
		else
			throw new Error(id === undefined ? "A new todo needs a text." : `There is no todo ${id}. Nothing was changed.`);
		if (todos.length > MOST_TODOS) throw new Error(`There can be ${MOST_TODOS} todos at most. Use larger steps.`);
	}
	return todos;
}

/** The todos of a newly approved plan. A step worded as before keeps its progress, and finished work stays listed. */
export function todosFor(steps: string[], before: Todo[]): Todo[] {
	const unclaimed = [...before];
	let id = nextId(before);
	const planned = steps.map((text): Todo => {
		const index = unclaimed.findIndex((todo) => todo.status !== "dropped" && wording(todo.text) === wording(text));
		const [known] = index < 0 ? [] : unclaimed.splice(index, 1);
		return known ?? { id: id++, text, status: "pending" };
	});
	return [...unclaimed.filter(({ status }) => status === "done"), ...planned];
}

export function progress(todos: Todo[]): string {
	const counted = todos.filter(({ status }) => status !== "dropped");
	return `${counted.filter(({ status }) => status === "done").length}/${counted.length}`;
}
