import type { Budget } from "../contract/children.ts";

/** The share of the time or money at which a child is told to report. */
const NEARLY = 0.8;

/** What a child has used of its budget. */
export class Meter {
	seconds = 0;
	#turns = 0;
	#usd = 0;
	#lastUsd = 0;
	readonly #budget: Budget;

	constructor(budget: Budget) {
		this.#budget = budget;
	}

	addTurn(usd: number): void {
		this.#turns++;
		this.#usd += usd;
		this.#lastUsd = usd;
	}

	get isOutOfTime(): boolean {
		return this.seconds >= this.#budget.seconds;
	}

	/** What there is only just enough of for a report. */
	get scarce(): "time" | "turns" | "money" | undefined {
		const { seconds, turns, usd } = this.#budget;
		if (this.seconds >= seconds * NEARLY) return "time";
		if (this.#turns >= turns - 1) return "turns";
		// One more step and the report would each cost about as much as the last request.
		return this.#usd >= usd * NEARLY || this.#usd + 2 * this.#lastUsd > usd ? "money" : undefined;
	}
}
