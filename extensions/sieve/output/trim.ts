import stripAnsi from "strip-ansi";
import { digestHugeLog, failingLines } from "../../shared/log-digest.ts";

/** In characters. */
const HUGE_LOG = 16_000;
const DIGEST = 8000;
const FEWEST_REPEATS = 4;

/** A command that prints files, whose every line the model may need exactly. A filter after a pipe is not one. */
const PRINTS_FILES =
	/(?:^|[;&(\n]|\bxargs|-exec|\bdo)\s*(?:cat|bat|nl|sed|awk|head|tail|jq|rg|e?grep|diff|git\b[^;&|\n]{0,200}? (?:diff|show|grep|blame)|Get-Content|gc|Select-String)\b/i;
export const printsFiles = (command: string): boolean => PRINTS_FILES.test(command);

/** What Pi puts below the output: where it was cut, and how the command ended. */
const CUT_NOTICE = /\n\n\[Showing (?:lines|last) [^\n]*\](?=(?:\n\nCommand [^\n]*)?$)/;
const STATUS = /\n\nCommand (?:exited|timed out|aborted|terminated)[^\n]*$/;

export interface Output {
	command: string;
	/** The text of the tool's result. */
	result: string;
	/** All that the command printed, when the result has only its end. */
	whole?: string;
	handle: string;
}

/** Of a line that was redrawn, the last drawing and any failure that it covered. */
function lastDrawing(line: string): string[] {
	if (!line.includes("\r")) return [line];
	const drawings = line.split("\r").filter((drawing) => drawing.trim());
	const failures = new Set(failingLines(drawings));
	return drawings.length ? drawings.filter((_, index) => failures.has(index) || index === drawings.length - 1) : [""];
}

function collapseRepeats(lines: string[]): string[] {
	const collapsed: string[] = [];
	for (let start = 0, end = 0; start < lines.length; start = end) {
		while (lines[end] === lines[start]) end++;
		const run = lines.slice(start, end).join("\n");
		const short = `${lines[start]}\n[repeated ${end - start - 1} more times]`;
		collapsed.push(end - start >= FEWEST_REPEATS && short.length < run.length ? short : run);
	}
	return collapsed;
}

/** The digest would drop a failure that was drawn over. On one line, the numbers of its gaps stay true. */
const withCoveredFailures = (line: string) =>
	line.trimEnd().includes("\r") ? lastDrawing(stripAnsi(line)).join(" ") : line;

async function shortened({ command, result, whole, handle }: Output): Promise<string> {
	if (!whole) {
		const plain = stripAnsi(result);
		if (printsFiles(command)) return plain;
		const tidy = collapseRepeats(plain.split(/\r?\n/).flatMap(lastDrawing)).join("\n");
		if (tidy.length <= HUGE_LOG) return tidy;
	}
	const [status = ""] = STATUS.exec(result) ?? [];
	// Without the whole log, only Pi's notice says that its start is missing.
	const [cut = ""] = (!whole && CUT_NOTICE.exec(result)) || [];
	const log = whole ?? result.slice(0, result.length - status.length - cut.length);
	const digest = await digestHugeLog(log, DIGEST, withCoveredFailures);
	return `${digest}${cut}\n\n[Trimmed: sieve_recall handle ${handle} has it all.]${status}`;
}

/** A command's output without escapes, redraws and repeats, or the digest of a huge log. It is never longer. */
export async function trim(output: Output): Promise<string> {
	const text = await shortened(output);
	return text.length < output.result.length ? text : output.result;
}
