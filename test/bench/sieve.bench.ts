// The policy's time per turn early and late in a long session, and the time to trim a huge log.
import { fold } from "../../extensions/sieve/fold/fold.ts";
import { isFoldDue } from "../../extensions/sieve/fold/policy.ts";
import { trim } from "../../extensions/sieve/output/trim.ts";
import { ReplayContext } from "../../extensions/sieve/savings/replay-context.ts";
import { transcript } from "../shared/summary/transcript.ts";
import { policy, workOn } from "../sieve/work.ts";
import { medianMs, ratio } from "./measure.ts";

/** The time that the policy takes at each turn of a session, with the number of messages before that turn. */
async function turnTimes(messages) {
	const script = transcript();
	for (let round = 0; round < messages / 6; round++) {
		if (round % 10 === 0) script.user(`Now rename the sevens from file ${round} on.`);
		await workOn(script, round);
	}
	const [context, chosen] = [new ReplayContext(), policy()];
	const around = { cwd: "/project", branch: () => context.branch };
	const turns = [];
	for (const [history, entry] of script.branch().entries()) {
		context.append(entry);
		if (entry.message.role !== "toolResult") continue;
		const started = performance.now();
		const drafts = isFoldDue(context.entries, chosen) ? await fold(context.entries, chosen, around) : [];
		const ms = performance.now() - started;
		context.commit(drafts);
		turns.push({ history, ms });
	}
	return turns;
}

export default async function measure() {
	await turnTimes(1000);
	// The time rises and falls between two real compactions, 2,000 messages apart, so each mean spans as many.
	const turns = await turnTimes(12_000);
	const meanMs = (from) => {
		const some = turns.filter(({ history }) => history >= from && history < from + 2000);
		return some.reduce((sum, { ms }) => sum + ms, 0) / some.length;
	};
	const log = (lines) => Array.from({ length: lines }, (_, line) => `ok ${line} - a test that passed\n`).join("");
	const trimMs = (whole) =>
		medianMs(5, () => trim({ command: "npm test", result: whole.slice(-50_000), whole, handle: "h" }));
	return {
		msPerTurnInFirst2000Messages: +meanMs(0).toFixed(2),
		msPerTurnAfter10000Messages: +meanMs(10_000).toFixed(2),
		growth: ratio(meanMs(10_000), meanMs(0)),
		slowestTurnMs: +Math.max(...turns.map(({ ms }) => ms)).toFixed(1),
		msToTrim5000Lines: +(await trimMs(log(5000))).toFixed(1),
		msToTrim50000Lines: +(await trimMs(log(50_000))).toFixed(1),
	};
}
