import { digestLog, logLines } from "../shared/log-digest.ts";
import { watchedShell } from "../shared/process-tree.ts";
import { formatDuration } from "../shared/text.ts";
import type { Check } from "./find/checks.ts";

/** Past this much, the log so far is replaced by its digest. */
const LOG_LENGTH = 1_000_000;
const MOST_OUTPUT_MB = 50;
const WATCHING = /(watching|waiting) for (file )?changes|^\s*Watch Usage|press \w+ to (quit|show help)/im;
const WATCH_SILENCE_MS = 3000;

export interface RunOptions {
	seconds: number;
	signal: AbortSignal;
	shellPath?: string;
	mask(text: string): string;
}

export interface Outcome {
	/** Why it did not pass, in a few words. */
	problem?: string;
	/** Masked, and without escapes. */
	log: string;
}

/** Runs one check to its end or its limits. Pi's shell kills the whole process tree. It throws when aborted. */
export async function runCheck({ command, cwd, env }: Check, options: RunOptions): Promise<Outcome> {
	const { seconds, signal, shellPath, mask } = options;
	const limit = new AbortController();
	const stopAfter = (ms: number, problem: string) => setTimeout(() => limit.abort(problem), ms);
	const deadline = stopAfter(seconds * 1000, `timed out after ${formatDuration(seconds * 1000)}`);
	const decoder = new TextDecoder();
	let watchTimer: NodeJS.Timeout | undefined;
	let [log, bytes] = ["", 0];

	function onData(data: Buffer) {
		const text = decoder.decode(data, { stream: true });
		log += text;
		bytes += data.length;
		if (bytes > MOST_OUTPUT_MB * 1e6) limit.abort(`printed more than ${MOST_OUTPUT_MB} MB`);
		if (log.length > LOG_LENGTH) {
			const cut = log.lastIndexOf("\n") + 1 > LOG_LENGTH / 2 ? log.lastIndexOf("\n") + 1 : log.length;
			log = `${digestLog(mask(log.slice(0, cut)), LOG_LENGTH / 10)}\n${log.slice(cut)}`;
		}
		clearTimeout(watchTimer);
		if (WATCHING.test(text.slice(-500))) watchTimer = stopAfter(WATCH_SILENCE_MS, "stopped: it started a watch mode");
	}

	let problem: string | undefined;
	try {
		const { exitCode } = await watchedShell(shellPath).exec(command, cwd, {
			onData,
			signal: AbortSignal.any([signal, limit.signal]),
			// With CI set and no terminal, test runners run once and ask nothing.
			env: { ...process.env, ...env, CI: "true" },
		});
		if (exitCode !== 0) problem = exitCode === 127 ? "exit 127: a program is not installed" : `exit ${exitCode}`;
	} catch (error) {
		if (signal.aborted || !limit.signal.aborted) throw error;
		problem = limit.signal.reason;
	} finally {
		clearTimeout(deadline);
		clearTimeout(watchTimer);
	}
	return { problem, log: mask(logLines(log).join("\n")) };
}
