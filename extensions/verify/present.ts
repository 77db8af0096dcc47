// A verdict, for the model and for the user.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { AgentToolResult } from "@earendil-works/pi-coding-agent";
import { digestLog } from "../shared/log-digest.ts";
import { count, shorten } from "../shared/text.ts";
import type { Block, Report, RowDetails } from "../shared/ui/views.ts";
import type { Result } from "./execute.ts";
import { resultItem } from "./progress.ts";
import type { Verdict } from "./verify.ts";

/** Characters of log, shared among the failed checks. */
const BUDGET = 6000;
const LOGS_SHOWN = 5;

export const NO_CHECKS = "This project declares no checks";

const failuresOf = ({ results }: Verdict) => results.filter(({ passed }) => !passed);
const namesOf = (names: string[]) => shorten(names.join(", "), 400);

function headline(verdict: Verdict): string {
	const { state, results, missing } = verdict;
	const all = count(results.length, "check");
	if (state === "no-checks") return NO_CHECKS;
	if (state === "failed") return `${failuresOf(verdict).length} of ${all} failed`;
	if (state === "stale") return `${all} passed, but files changed meanwhile: verify again`;
	return state === "passed" ? `${all} passed` : `${all} passed. Still to run: ${namesOf(missing)}`;
}

/** The log stays until the Pi session ends. */
function saveLog(log: string, signal: AbortSignal): string {
	const folder = mkdtempSync(join(tmpdir(), "pylon-verify-"));
	signal.addEventListener("abort", () => rmSync(folder, { recursive: true, force: true }));
	writeFileSync(join(folder, "log"), log);
	return join(folder, "log");
}

/** The failing parts of the first failed checks. */
function excerpts(verdict: Verdict, signal: AbortSignal): { result: Result; text: string }[] {
	const shown = failuresOf(verdict).slice(0, LOGS_SHOWN);
	return shown.map((result) => {
		const { log = result.failure ?? "" } = result;
		const text = digestLog(log, Math.floor(BUDGET / shown.length));
		return { result, text: text.length < log.length ? `${text}\n[Whole log: ${saveLog(log, signal)}]` : text };
	});
}

export function toolResult(verdict: Verdict, signal: AbortSignal): AgentToolResult<RowDetails> {
	const passed = verdict.results.filter((result) => result.passed).map(({ name }) => name);
	const unshown = failuresOf(verdict)
		.slice(LOGS_SHOWN)
		.map(({ name }) => name);
	const lines = [
		`${headline(verdict)}.`,
		passed.length > 0 && `Passed: ${namesOf(passed)}`,
		...excerpts(verdict, signal).map(({ result: { name, command, ran }, text }) => {
			const note = ran?.problem ?? "no file has changed; name it in `checks` to run it again";
			return `Failed: ${name} (${command === name ? "" : `${command}; `}${note})\n${text}`.trimEnd();
		}),
		unshown.length > 0 && `Also failed; name them in \`checks\` for their logs: ${namesOf(unshown)}`,
	];
	return {
		content: [{ type: "text", text: lines.filter(Boolean).join("\n") }],
		details: { summary: headline(verdict) },
		isError: verdict.state === "failed",
	};
}

export function verdictReport(verdict: Verdict, signal: AbortSignal): Report {
	const { state, results } = verdict;
	if (state === "no-checks") return { title: `${NO_CHECKS}. Add one with /verify add <command>.` };
	const logs = excerpts(verdict, signal).flatMap(({ result, text }): Block[] =>
		text
			? [
					{ kind: "heading", text: result.name },
					{ kind: "code", text },
				]
			: [],
	);
	const hint: Block = { kind: "text", text: "No file has changed. /verify again runs them anyway.", tone: "muted" };
	return {
		title: headline(verdict),
		tone: state === "passed" ? "success" : state === "failed" ? "error" : "warning",
		blocks: [
			{ kind: "list", items: results.map(resultItem) },
			...logs,
			...(results.some(({ ran }) => ran) ? [] : [hint]),
		],
	};
}
