// Pi's end of a worker process.
import { type ChildProcess, fork } from "node:child_process";
import { fileURLToPath } from "node:url";
import { STRIP_TYPES } from "../../shared/compile/outside-pi.ts";
import type { Reply, Request } from "./main.ts";
import type { Operations } from "./operations.ts";

export type Call = <Name extends keyof Operations>(
	name: Name,
	...args: Parameters<Operations[Name]>
) => Promise<Awaited<ReturnType<Operations[Name]>>>;

const CANCEL_EVERY_MS = 500;
const PATIENCE_MS = 4000;

export class Worker {
	/** As of its last reply. */
	standing: Reply["standing"] = "idle";
	private readonly child: ChildProcess;
	private readonly hasServer: boolean;
	private pending: PromiseWithResolvers<Reply> | undefined;

	constructor(hasServer: boolean) {
		this.hasServer = hasServer;
		this.child = fork(fileURLToPath(new URL("main.ts", import.meta.url)), [`${process.pid}`], {
			// Left to itself, V8 grows its young generation for as long as rows stream through.
			execArgv: [...STRIP_TYPES, "--max-semi-space-size=16"],
			// The PostgreSQL driver would let these override what the user confirmed.
			env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^PG/i.test(name))),
			serialization: "advanced",
			stdio: ["ignore", "ignore", "pipe", "ipc"],
		});
		let complaint = "";
		this.child.stderr?.on("data", (chunk) => {
			complaint ||= /^\w*Error.*/m.exec(String(chunk))?.[0] ?? "";
		});
		this.child.on("message", (reply: Reply) => this.pending?.resolve(reply));
		this.child.on("error", (error) => this.lose(error.message));
		this.child.on("exit", () => this.lose(`The worker process ended. ${complaint}`.trim()));
	}

	private lose(message: string) {
		this.standing = "lost";
		this.pending?.resolve({ failure: { message }, standing: "lost" });
	}

	/** Calls that `signal` stops. One that finishes first keeps its outcome. */
	calls(signal: AbortSignal): Call {
		return async (name, ...args) => {
			signal.throwIfAborted();
			if (this.standing === "lost") throw new Error("The connection was lost.");
			const pending = Promise.withResolvers<Reply>();
			const timers: NodeJS.Timeout[] = [];
			const kill = () => this.child.kill("SIGKILL");
			// A server ignores a cancellation that arrives between two statements, so it is repeated.
			const cancel = () => {
				if (!this.hasServer || name === "open") return kill();
				this.send("cancel");
				timers.push(
					setInterval(() => this.send("cancel"), CANCEL_EVERY_MS),
					setTimeout(kill, PATIENCE_MS),
				);
			};
			this.pending = pending;
			signal.addEventListener("abort", cancel);
			this.send({ name, args });
			const { value, failure, standing } = await pending.promise;
			signal.removeEventListener("abort", cancel);
			for (const timer of timers) clearTimeout(timer);
			this.pending = undefined;
			this.standing = this.child.killed ? "lost" : standing;
			// MySQL ends some cancelled reads as if they had finished.
			if (failure || name.startsWith("read")) signal.throwIfAborted();
			if (failure) throw Object.assign(new Error(failure.message), { code: failure.code });
			return value as never;
		};
	}

	private send(request: Request) {
		if (this.child.connected) this.child.send(request);
	}

	stop(): void {
		if (this.pending && !this.hasServer) this.child.kill("SIGKILL");
		else if (this.child.connected) this.child.disconnect();
		this.standing = "lost";
	}
}

/** Aborts with the reason that the model should be given. */
export function deadline(
	seconds: number,
	...cancels: (AbortSignal | undefined)[]
): { signal: AbortSignal; clear(): void } {
	const stop = new AbortController();
	const cleared = new AbortController();
	const timer = setTimeout(() => stop.abort(new Error(`Stopped at the deadline of ${seconds} s.`)), seconds * 1000);
	const cancelled = () => stop.abort(new Error("Cancelled."));
	for (const signal of cancels) {
		if (signal?.aborted) cancelled();
		signal?.addEventListener("abort", cancelled, { signal: cleared.signal });
	}
	return {
		signal: stop.signal,
		clear() {
			clearTimeout(timer);
			cleared.abort();
		},
	};
}
