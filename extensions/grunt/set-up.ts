import { createLocalBashOperations } from "@earendil-works/pi-coding-agent";
import type { Host } from "../shared/capability.ts";
import type { CommandRequest } from "../shared/contract/guard.ts";
import { digestLog, logLines } from "../shared/log-digest.ts";
import { shellPathOf } from "../shared/programs.ts";

const SECONDS = 600;
const LOG_LENGTH = 200_000;

/** Runs `grunt.setup` in a new worktree, by Guard's leave. It throws unless the command succeeds. */
export async function runSetUp({ pi, bus }: Host, request: CommandRequest, env: Record<string, string>): Promise<void> {
	const { command, cwd, signal } = request;
	const trust = await bus.ask("guard.trust", "run its set-up command", signal);
	if (trust?.trusted === false) throw new Error(`grunt.setup was not run. ${trust.reason}`);
	const leave = await bus.ask("guard.clear", request);
	if (leave?.allowed === false) throw new Error(`grunt.setup was not run. ${leave.reason}`);
	const decoder = new TextDecoder();
	let log = "";
	const { exitCode } = await createLocalBashOperations({ shellPath: shellPathOf(pi) })
		.exec(leave?.command ?? command, cwd, {
			onData(data) {
				log = (log + decoder.decode(data, { stream: true })).slice(-LOG_LENGTH);
			},
			signal,
			timeout: SECONDS,
			env: { ...process.env, ...env, CI: "true" },
		})
		.catch((error: Error) => {
			if (!error.message.startsWith("timeout")) throw error;
			return { exitCode: `none after ${SECONDS} s` };
		});
	const note = await leave?.finish(log, exitCode !== 0);
	if (exitCode === 0) return;
	const mask = (await bus.ask("guard.masker")) ?? String;
	const digest = digestLog(mask(logLines(log).join("\n")), 1500);
	throw new Error([`grunt.setup failed (exit code: ${exitCode}).`, digest, note].filter(Boolean).join("\n"));
}
