// Long sessions to fold, and ways to fold them with Pi's own session as the judge of the result.
import { fold } from "../../extensions/sieve/fold/fold.ts";
import { isFoldDue, policyFor } from "../../extensions/sieve/fold/policy.ts";
import { PRICES } from "../harness/home.ts";

const line = (name, number) => `export const ${name}_${number} = "some value here";\n`;

/** A source file whose every line is its own. A line is about 10 tokens. */
export const source = (name, lines = 100) =>
	Array.from({ length: lines }, (_, index) => line(name, index + 1)).join("");

export const policy = ({ cost = PRICES, contextWindow = 200_000, keep = 13_000 } = {}) =>
	policyFor({ cost, contextWindow }, keep);

/** What Sieve does at the end of a turn. Returns the entries that it added. */
export async function endTurn(session, chosen = policy()) {
	const { entries } = session.buildSessionProjection();
	const around = { cwd: session.getCwd(), branch: () => session.getBranch() };
	const drafts = isFoldDue(entries, chosen) ? await fold(entries, chosen, around) : [];
	for (const draft of drafts) {
		if (draft.type === "context_edit") session.appendContextEdit(draft.targetId, draft.replacement);
		if (draft.type === "custom") session.appendCustomEntry(draft.customType, draft.data);
		if (draft.type === "custom_message") session.appendCustomMessageEntry(draft.customType, draft.content, false);
		if (draft.type === "compaction") session.appendCompaction(draft.summary, draft.firstKeptEntryId, 0);
	}
	return drafts;
}

/** One round of ordinary work in three steps: read a file, edit it, run the tests. */
export async function workOn(script, round, afterStep = () => undefined) {
	const [name, path] = [`file${round}`, `src/file${round}.ts`];
	script.call("read", { path }, source(name, 200));
	await afterStep();
	script.call("edit", { path, edits: [{ oldText: line(name, 7), newText: line(name, "seven") }] });
	await afterStep();
	script.call("bash", { command: "npm test" }, `ok ${round}\n`.repeat(100));
	await afterStep();
}

/** The requests that do not start with the whole of the request before them. */
export function cacheBreaks(requests) {
	const parts = requests.map(({ tools, messages }) => [tools, ...messages].map((part) => JSON.stringify(part)));
	return requests.filter((_, index) => parts[index - 1]?.some((part, place) => part !== parts[index][place]));
}
