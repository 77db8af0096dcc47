import type { ExtensionAPI, ExtensionContext, ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { type Bus, connect } from "./bus.ts";
import type { Command } from "./commands.ts";

export const OLDEST_PI = "1.11.0";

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

/** Makes an extension of a capability's wiring. Every extension loads this file at start-up: keep it small. */
export function capability(wire: (host: Host) => void | Promise<void>): ExtensionFactory {
	return async (pi) => {
		// Under its former name Pi does not supply this package, and a checkout's own copy would answer instead.
		const { VERSION } = "appendUsage" in pi ? await import("@earendil-works/pi-coding-agent") : { VERSION: "0" };
		if (VERSION.localeCompare(OLDEST_PI, "en", { numeric: true }) < 0) {
			return (await load(() => import("./outdated.ts"))).askForUpdate(pi, OLDEST_PI);
		}
		const lifetime = new AbortController();
		let context: ExtensionContext | undefined;
		pi.on("session_start", (_event, ctx) => {
			context = ctx;
		});
		pi.on("session_shutdown", () => lifetime.abort());
		const host: Host = {
			pi,
			bus: connect(pi.events),
			signal: lifetime.signal,
			get ctx() {
				if (!context) throw new Error("The Pi session has not started yet.");
				return context;
			},
			command(name, description, define) {
				const command = once(define);
				pi.registerCommand(name, {
					description,
					getArgumentCompletions: async (typed) =>
						(await load(() => import("./commands.ts"))).complete(await command(), typed),
					handler: async (typed, ctx) =>
						(await load(() => import("./commands.ts"))).run(host, name, await command(), typed, ctx),
				});
			},
		};
		await wire(host);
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

// Each extension has its own copy of this queue, as it has its own module cache.
let loading: Promise<unknown> = Promise.resolve();

/**
 * The way to import one of Pylon's modules on first use: `await load(() => import("./tool.ts"))`. When two imports
 * overlap, as they do for parallel tool calls, Pi's loader hands the second a half-evaluated module. So they take turns.
 */
export function load<Module>(importModule: () => Promise<Module>): Promise<Module> {
	const loaded = loading.then(importModule, importModule);
	loading = loaded;
	return loaded;
}
