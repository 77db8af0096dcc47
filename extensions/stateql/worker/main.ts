// The worker process. All work on databases and stored results happens here, so none of it can stall Pi or fill its memory.
import { Worker } from "node:worker_threads";
import { messageOf } from "../../shared/text.ts";
import { cancel, close, type Operations, operations, standing } from "./operations.ts";

export type Request = { name: keyof Operations; args: unknown[] } | "cancel";

export interface Reply {
	value?: unknown;
	failure?: { message: string; code?: string };
	standing: Awaited<ReturnType<typeof standing>>;
}

const LAST_WORDS_MS = 2000;
// While SQLite computes, this thread hears nothing, so another one watches for Pi's end.
const WATCHDOG = `setInterval(() => {
	try { process.kill(${Number(process.argv[2])}, 0); if (process.ppid === ${Number(process.argv[2])}) return; } catch {}
	setTimeout(() => process.kill(process.pid, "SIGKILL"), ${LAST_WORDS_MS});
}, 250)`;
new Worker(WATCHDOG, { eval: true, execArgv: [] }).unref();

let isBusy = false;
let cancelling: Promise<unknown> | undefined;

async function answer({ name, args }: Exclude<Request, "cancel">): Promise<Omit<Reply, "standing">> {
	try {
		return { value: await (operations[name] as (...values: unknown[]) => unknown)(...args) };
	} catch (error) {
		const { code, hint, errors } = error as { code?: string; hint?: string; errors?: unknown[] };
		return { failure: { code, message: [messageOf(errors?.[0] ?? error), hint].filter(Boolean).join(". ") } };
	}
}

process.on("message", async (request: Request) => {
	if (request === "cancel") {
		// If the server cannot be told, Pi ends this process when its patience does.
		if (isBusy) cancelling = Promise.allSettled([cancelling, cancel()]);
		return;
	}
	isBusy = true;
	const outcome = await answer(request);
	isBusy = false;
	// A cancellation still on its way must not hit the next statement.
	await cancelling;
	const reply: Reply = { ...outcome, standing: await standing() };
	if (process.connected) process.send?.(reply);
});

// Closing a connection rolls back its transaction, but a server goes on with a query until it is told to stop.
process.on("disconnect", async () => {
	setTimeout(process.exit, LAST_WORDS_MS);
	await Promise.allSettled([isBusy ? cancel() : close()]);
	process.exit();
});
