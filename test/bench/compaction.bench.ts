// The time to summarize a branch, and how it grows at ten times the size.
import { Ledger } from "../../extensions/shared/summary/ledger.ts";
import { summarize } from "../../extensions/shared/summary/summary.ts";
import { transcript } from "../shared/summary/transcript.ts";
import { medianMs, ratio } from "./measure.ts";

function summaryMs(messages) {
	const script = transcript();
	for (let round = 0; round < messages / 10; round++) {
		script.user(`Task ${round}: ${"please ".repeat(60)}`);
		script.call("read", { path: `src/${round}.ts` }, "const value = 1;\n".repeat(400));
		script.call("edit", { path: `src/${round}.ts`, edits: [{ oldText: "1", newText: "2" }] });
		script.fail("bash", { command: `npm test ${round}` }, "FAIL a test\n".repeat(300));
		script.call("bash", { command: "git commit -am Work" }, `[main ${1_000_000 + round}] Work`);
		script.agent("It works now. ".repeat(80));
	}
	const branch = script.branch();
	return medianMs(9, () => summarize(new Ledger(branch), 25_000));
}

export default async function measure() {
	const [small, large] = [await summaryMs(1000), await summaryMs(10_000)];
	return { msFor1000Messages: +small.toFixed(1), growthAtTenTimes: ratio(large, small) };
}
