import type { Budget, Ending, Outcome, Profile } from "../contract/children.ts";
import type { ModelChoice } from "../models.ts";
import { formatCost } from "../text.ts";
import { type ToolResult, toolResult } from "../tool-result.ts";
import { titleOf } from "./settings.ts";
import type { Line } from "./transcript.ts";

interface Identity {
	id: number;
	profile: Profile;
	task: string;
	choice: ModelChoice;
	budget: Budget;
}

/** One run of a profile, from the tool call to its result. */
export class Child {
	readonly id: number;
	readonly profile: Profile;
	/** Such as "Scout 2". */
	readonly name: string;
	readonly task: string;
	readonly choice: ModelChoice;
	readonly budget: Budget;
	readonly transcript: Line[] = [];
	/** The user's words that it has yet to be given. */
	readonly inbox: string[] = [];
	/** What it is doing, in a few words. */
	step = "waiting its turn";
	cost = 0;
	ending: Ending | undefined;
	endedAt: number | undefined;
	readonly #startedAt = performance.now();
	readonly #life = new AbortController();

	constructor({ id, profile, task, choice, budget }: Identity) {
		this.id = id;
		this.profile = profile;
		this.name = `${titleOf(profile)} ${id}`;
		this.task = task;
		this.choice = choice;
		this.budget = budget;
	}

	/** Aborts when it has to stop, for whatever cause. */
	get signal(): AbortSignal {
		return this.#life.signal;
	}

	get ms(): number {
		return (this.endedAt ?? performance.now()) - this.#startedAt;
	}

	/** The first cause is the one that is reported. */
	stop(state: Ending["state"], why: string): void {
		if (this.signal.aborted) return;
		this.ending = { state, why };
		this.#life.abort(new Error(`${this.name} ${why}.`));
	}

	/** Its outcome as a tool's result, which says so if it did not end by itself. `more` follows the report. */
	result({ state, why, text }: Outcome, ...more: string[]): ToolResult & { isError: boolean } {
		const lines = [state !== "done" && `[${this.name} ${why}.]`, text, ...more];
		const summary = [state !== "done" && why, formatCost(this.cost)];
		return {
			...toolResult(lines.filter(Boolean).join("\n"), summary.filter(Boolean).join(" · ")),
			isError: state === "failed" || state === "stopped" || !text,
		};
	}
}
