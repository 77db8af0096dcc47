import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { constants } from "node:os";
import { type BashOperations, createLocalBashOperations, getShellConfig } from "@earendil-works/pi-coding-agent";

/**
 * A job's processes are those of its process group ($1), and those that left the group but carry its mark ($2) in
 * their environment. Each line on standard input asks whether any is left. When the input closes, as it does however
 * Pi ends, they are ended. The watchdog exits when none is left.
 */
const WATCHDOG = String.raw`
members() {
	if [ -r /proc/self/environ ]; then
		{ grep -lsE "\) [^Z] [0-9]+ $1 " /proc/[0-9]*/stat; grep -lsF "$2" /proc/[0-9]*/environ; } | cut -d/ -f3
	else
		ps -AEww -o pid= -o pgid= -o command= | awk -v group="$1" -v mark="$2" '$2 == group || index($0, "PYLON_JOB" "=" mark) { print $1 }'
	fi
}
while read -r _; do [ -n "$(members "$@")" ] || exit 0; done
kill -s TERM -- "-$1" $(members "$@")
for tenth in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
	left=$(members "$@")
	[ -n "$left" ] || exit 0
	[ "$tenth" -le 15 ] || kill -s KILL -- "-$1" $left
	sleep 0.1
done`;

const ASK_EVERY_MS = 1000;
/** A job that prints faster is made to wait, so that it cannot keep Pi busy. */
const BYTES_PER_TICK = 200_000;
const TICK_MS = 100;
const KILLED = 128 + constants.signals.SIGKILL;

/** No process group has this id. */
const NO_GROUP = 2 ** 31 - 1;

function startWatchdog(group: number | undefined, mark: string) {
	return spawn("/bin/sh", ["-c", WATCHDOG, "pylon-watchdog", String(group), mark], {
		detached: true,
		stdio: ["pipe", "ignore", "ignore"],
	});
}

/** Pi's shell, but a command that is still running ends with Pi, however Pi ends. What it leaves behind stays. */
export function watchedShell(shellPath: string | undefined): BashOperations {
	const shell = createLocalBashOperations({ shellPath });
	if (process.platform === "win32") return shell;
	return {
		async exec(command, cwd, options) {
			const mark = randomUUID();
			const watchdog = startWatchdog(NO_GROUP, mark);
			await once(watchdog, "spawn");
			const env = { ...(options.env ?? process.env), PYLON_JOB: mark };
			return shell.exec(command, cwd, { ...options, env }).finally(() => watchdog.kill("SIGKILL"));
		},
	};
}

interface Options {
	cwd: string;
	shellPath?: string;
	/** Aborting it ends every process of the job. */
	signal: AbortSignal;
	onOutput(text: string): void;
}

/** Resolves to the shell's exit code, once every process of the job is gone. */
export const runProcessTree = (command: string, options: Options, platform = process.platform): Promise<number> =>
	(platform === "win32" ? runInPiShell : runWatched)(command, options);

/** Windows has no process groups. There Pi ends the shell's descendants, on request and when it quits. */
async function runInPiShell(command: string, { cwd, shellPath, signal, onOutput }: Options): Promise<number> {
	const decoder = new TextDecoder();
	const onData = (data: Buffer) => onOutput(decoder.decode(data, { stream: true }));
	try {
		return (await createLocalBashOperations({ shellPath }).exec(command, cwd, { onData, signal })).exitCode ?? KILLED;
	} catch (error) {
		if (signal.aborted) return KILLED;
		throw error;
	}
}

async function runWatched(command: string, { cwd, shellPath, signal, onOutput }: Options): Promise<number> {
	const { shell, args } = getShellConfig(shellPath);
	const mark = randomUUID();
	// Its exit and the closing of its pipes are awaited apart: a job's shell can end long before its children do.
	const leader = spawn(shell, [...args, command], {
		detached: true,
		cwd,
		env: { ...process.env, PYLON_JOB: mark },
		stdio: ["ignore", "pipe", "pipe"],
	});
	await once(leader, "spawn");
	const watchdog = startWatchdog(leader.pid, mark);
	const stop = () => void watchdog.stdin.end();
	// The watchdog may exit just as it is asked.
	watchdog.stdin.on("error", stop);
	signal.addEventListener("abort", stop);
	if (signal.aborted) stop();

	for (const stream of [leader.stdout, leader.stderr]) {
		let printed = 0;
		stream.setEncoding("utf8").on("data", (text: string) => {
			onOutput(text);
			printed += text.length;
			if (printed < BYTES_PER_TICK) return;
			printed = 0;
			stream.pause();
			setTimeout(() => stream.resume(), TICK_MS);
		});
	}

	const [gone, drained] = [once(watchdog, "exit"), once(leader, "close")];
	const [code, killedBy] = (await once(leader, "exit")) as [number | null, NodeJS.Signals];
	const ask = () => watchdog.stdin.writable && watchdog.stdin.write("\n");
	const asking = setInterval(ask, ASK_EVERY_MS);
	ask();
	await gone.finally(() => clearInterval(asking));
	// A process that slipped both the group and the mark may still hold the pipes.
	const patience = setTimeout(() => leader.stdout.destroy() && leader.stderr.destroy(), ASK_EVERY_MS);
	await drained.finally(() => clearTimeout(patience));
	return code ?? 128 + constants.signals[killedBy];
}
