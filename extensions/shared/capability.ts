import type { ExtensionAPI, ExtensionContext, ExtensionFactory } from "@earendil-works/pi-coding-agent";
import type { Bus } from "./bus.ts";
import type { Command } from "./commands.ts";
import type { CreateHost } from "./host.ts";

/** One capability's handle on the Pi session that it runs in. */
export interface Host {
	readonly pi: ExtensionAPI;
	readonly bus: Bus;
	/** Aborts when the Pi session ends or reloads. From then on `pi` and `ctx` throw. */
	readonly signal: AbortSignal;
	/** The live context, from `session_start` on. */
	readonly ctx: ExtensionContext;
	/** Registers `/name`, with help and completion. `define` runs on first use. */
	command(name: string, description: string, define: () => Promise<Command>): void;
}

/**
 * Makes an extension of a capability's wiring. A cold start compiles this file anew for each extension, so it stays
 * small: the first extension loads the rest, and lends it to the others.
 */
export function capability(wire: (host: Host) => void | Promise<void>): ExtensionFactory {
	return async (pi) => {
		const lent: CreateHost[] = [];
		pi.events.emit("pylon.v1.host", lent);
		const createHost = lent[0] ?? (await (await load(() => import("./host.ts"))).hostFactory(pi));
		if (!lent[0]) pi.events.on("pylon.v1.host", (borrower) => (borrower as CreateHost[]).push(createHost));
		const host = createHost(pi, require);
		if (host) await wire(host);
	};
}

/** Defers `create` to first use, and keeps its result. */
export function once<Value>(create: () => Value): () => Value {
	let created: { value: Value } | undefined;
	return () => {
		created ??= { value: create() };
		return created.value;
	};
}

/** Returns a function that runs each job once those before it have ended, however they did. */
export function takeTurns() {
	let last: Promise<unknown> = Promise.resolve();
	return <Result>(job: () => Result | Promise<Result>): Promise<Result> => {
		const turn = last.then(job, job);
		last = turn;
		return turn;
	};
}

/**
 * The way to import one of Pylon's modules on first use: `await load(() => import("./tool.ts"))`. When two imports
 * overlap, as they do for parallel tool calls, Pi's loader hands the second a half-evaluated module.
 */
export const load = takeTurns();
