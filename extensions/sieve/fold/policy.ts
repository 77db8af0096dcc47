import type { Api, Model } from "@earendil-works/pi-ai";
import { type Context, foldableTokens, foldRecordOf, startsStep } from "./context.ts";

/** USD per million tokens. */
export interface Prices {
	input: number;
	output: number;
	/** What a token costs when it was in the previous request, and when it was not. */
	reread: number;
	write: number;
	/** False when the model lists no prices, and these only stand in the usual proportions. */
	listed: boolean;
}

export interface Policy {
	prices: Prices;
	contextWindow: number;
	/** In tokens: the working set, the newest steps that stay, and the size below which nothing is folded. */
	workingSet: number;
	tail: number;
	shortSession: number;
}

/** A fold costs more than its cache miss: the model may have to read something again. */
const RELUCTANCE = 1.25;
/** However cheap folding is, the context first grows by this factor. */
const LEAST_GROWTH = 1.4;

function pricesOf(cost: Model<Api>["cost"] | undefined): Prices {
	if (!cost?.input) return { input: 1, output: 5, reread: 0.1, write: 1.25, listed: false };
	const { input, output, cacheRead, cacheWrite } = cost;
	// Pi lists 0 for what a provider does not offer: no cache, or no premium for writing to it.
	return { input, output, reread: cacheRead || input, write: Math.max(input, cacheWrite), listed: true };
}

export function policyFor(model: Pick<Model<Api>, "cost" | "contextWindow"> | undefined, keepTokens: number): Policy {
	const contextWindow = model?.contextWindow || 128_000;
	const workingSet = Math.min(keepTokens, contextWindow / 8);
	return {
		prices: pricesOf(model?.cost),
		contextWindow,
		workingSet,
		tail: workingSet * 0.15,
		shortSession: workingSet * 2.5,
	};
}

/**
 * Folding is renting or buying. Each request pays rent to reread what a fold would remove; a fold pays once to write
 * the smaller context anew. With a context that grows steadily, the bill is lowest when the two are about equal.
 * `after` is the size that the fold would leave. Without it, the answer is a quick estimate that errs towards yes.
 */
export function isFoldDue(
	context: Context,
	{ prices, workingSet, tail, shortSession }: Policy,
	after?: number,
): boolean {
	const records = context.map(({ sourceEntry }) => foldRecordOf(sourceEntry));
	const last = records.findLastIndex(Boolean);
	const folded = after ?? workingSet + tail + (records[last]?.summary ?? 0);
	let [size, rented] = [0, 0];
	for (const [index, entry] of context.entries()) {
		if (index > last && startsStep(entry)) rented += Math.max(0, size - folded);
		size += foldableTokens([entry]);
	}
	if (size < folded * LEAST_GROWTH || (last < 0 && size < shortSession)) return false;
	const rentWithNextRequest = (rented + size - folded) * prices.reread;
	return rentWithNextRequest >= folded * (prices.write - prices.reread) * RELUCTANCE;
}
