// A plan from outside: submitted by the model, or edited by the user as the text that `planText` gives.
import { PLAN_SECTIONS, type Plan } from "../../shared/records/plan.ts";
import { clean, oneLine } from "../../shared/text.ts";
import { LONGEST_TODO, MOST_TODOS } from "./todos.ts";

const LONGEST_PLAN = 40_000;

const TITLES: Record<keyof Plan, string> = { goal: "Goal", approach: "Approach", ...PLAN_SECTIONS };
const HEADING = /^ *#{1,6} *(.*?)[ :]*$/;
const BULLET = /^ *(?:[-*+•]|\d+[.)])(?: +|$)/;

function fieldOf(line: string): keyof Plan | undefined {
	const title = HEADING.exec(line)?.[1]?.toLowerCase();
	return (Object.keys(TITLES) as (keyof Plan)[]).find((field) => TITLES[field].toLowerCase() === title);
}

/** Cleans a plan, or throws what it lacks. */
export function checkedPlan(draft: Partial<Plan>): Plan {
	const length = JSON.stringify(draft).length;
	if (length > LONGEST_PLAN) throw new Error(`A plan has ${LONGEST_PLAN} characters at most, not ${length}.`);
	// A line that reads as one of the plan's own headings would start a section when the user edits the plan.
	const prose = (text = "") =>
		clean(text)
			.trim()
			.replace(/^.*$/gm, (line) => (fieldOf(line) ? line.replace(/^[ #]+/, "") : line));
	const items = (list: string[] = []) => list.map(oneLine).filter(Boolean);
	const plan = {
		goal: prose(draft.goal),
		approach: prose(draft.approach),
		workingSet: items(draft.workingSet),
		assumptions: items(draft.assumptions),
		constraints: items(draft.constraints),
		acceptance: items(draft.acceptance),
		steps: items(draft.steps),
	};
	const lacking = (["goal", "steps"] as const).find((field) => plan[field].length === 0);
	if (lacking) throw new Error(`The plan has nothing under "${TITLES[lacking]}".`);
	if (plan.steps.length > MOST_TODOS || plan.steps.some((step) => step.length > LONGEST_TODO)) {
		throw new Error(`A plan has at most ${MOST_TODOS} steps of ${LONGEST_TODO} characters each.`);
	}
	return plan;
}

/** An indented line with no bullet continues the item above it. */
function listItems(lines: string[] = []): string[] {
	const items: string[] = [];
	for (const line of lines) {
		if (HEADING.test(line) && line.startsWith("#")) {
			throw new Error(`"${line}" is not a section. Use: ${Object.values(TITLES).join(", ")}.`);
		}
		const continues = items.length > 0 && /^ +\S/.test(line) && !BULLET.test(line);
		items.push(continues ? `${items.pop()} ${line}` : line.replace(BULLET, ""));
	}
	return items;
}

export function parsePlan(text: string): Plan {
	const sections: Partial<Record<keyof Plan, string[]>> = {};
	let lines: string[] | undefined;
	for (const line of clean(text).trim().split("\n")) {
		const field = fieldOf(line);
		if (field) lines = sections[field] ??= [];
		else if (lines) lines.push(line);
		else throw new Error(`The plan must start with a section such as "## Goal", not "${line}".`);
	}
	const lists = Object.keys(PLAN_SECTIONS).map((field) => [field, listItems(sections[field as keyof Plan])]);
	return checkedPlan({
		goal: sections.goal?.join("\n"),
		approach: sections.approach?.join("\n"),
		...Object.fromEntries(lists),
	});
}
