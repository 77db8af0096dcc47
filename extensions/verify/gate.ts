import type { AgentBeforeSettleEvent, BoundaryResult } from "@earendil-works/pi-coding-agent";
import { report } from "../shared/ui/show.ts";
import type { Run, Standing, Verifier } from "./verifier.ts";

/** Once to verify, and twice more to fix and rerun. */
const ROUNDS = 3;

/** Where the checks stand, if the run changed more than prose and they have not passed. */
export async function debtOf(verifier: Verifier, run: Run): Promise<Standing | undefined> {
	const standing = await verifier.refresh();
	const { state, tree } = standing;
	if (!tree || !run.before || !["failed", "stale", "unverified"].includes(state)) return undefined;
	return (await verifier.project.changedCode(run.before, tree))?.length === 0 ? undefined : standing;
}

const failedNames = ({ ledger }: Verifier) =>
	(ledger.records.at(-1)?.checks ?? []).flatMap(({ name, passed }) => (passed ? [] : name)).join(", ");

export async function gate(verifier: Verifier, run: Run, event: AgentBeforeSettleEvent): Promise<BoundaryResult> {
	const isOn = (await verifier.project.settings.get())["verify.gate"];
	const canVerify = !run.refused && verifier.host.pi.getActiveTools().includes("verify");
	if (!isOn || !canVerify || event.continue || event.outcome !== "completed" || run.sentBack.length >= ROUNDS)
		return {};
	const debt = await debtOf(verifier, run);
	// An agent that did nothing with its last round would do nothing with another, at the price of a request.
	if (!debt || run.sentBack.at(-1) === `${debt.tree} ${debt.state}`) return {};
	run.sentBack.push(`${debt.tree} ${debt.state}`);
	const content =
		debt.state === "failed"
			? `These checks fail: ${failedNames(verifier)}. Fix the cause and call verify again, or tell the user why you cannot.`
			: "The project's checks have not passed on your changes. Call verify, and fix what fails.";
	const message = { type: "custom_message", customType: "pylon.verify", content, display: false } as const;
	return { entries: [...event.entries, message], continue: true };
}

/** Tells the user when a run ends in debt, and returns whether it did. */
export async function markEnd(verifier: Verifier, run: Run): Promise<boolean> {
	const debt = await debtOf(verifier, run);
	if (!debt || !(await verifier.project.settings.get())["verify.gate"]) return false;
	await report(
		verifier.host,
		debt.state === "failed"
			? { title: `Ended with failed checks: ${failedNames(verifier)}. /verify shows them.`, tone: "error" }
			: { title: "Ended unverified: the checks have not passed on these changes. /verify runs them.", tone: "warning" },
	);
	return true;
}
