import { diffChars } from "diff";

/** Letters to add and remove: a swapped pair or a wrong letter counts two. */
const MOST_SLIPS = 2;

function slipsBetween(one: string, other: string): number {
	const parts = diffChars(one, other, { ignoreCase: true, maxEditLength: MOST_SLIPS });
	return parts?.reduce((sum, { added, removed, count }) => (added || removed ? sum + count : sum), 0) ?? Infinity;
}

/** The word of which `typed` is a slip of the fingers, if there is one. */
export const meantWord = (typed: string, words: string[]): string | undefined =>
	words
		.filter((word) => slipsBetween(typed, word) <= MOST_SLIPS)
		.sort((one, other) => slipsBetween(typed, one) - slipsBetween(typed, other))[0];
