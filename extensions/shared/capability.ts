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
	/** Registers `/name`, with help and completion. `load` runs on first use. */
	command(name: string, description: string, load: () => Promise<Command>): void;
}

/** Makes an extension of a capability's wiring. Every extension loads this file at start-up: keep it small. */
export function capability(wire: (host: Host) => void | Promise<void>): ExtensionFactory {
	return async (pi) => {
		// Under its former name Pi does not supply this package, and a checkout's own copy would answer instead.
		const { VERSION } = "appendUsage" in pi ? await import("@earendil-works/pi-coding-agent") : { VERSION: "0" };
		if (VERSION.localeCompare(OLDEST_PI, "en", { numeric: true }) < 0) {
			return (await import("./outdated.ts")).askForUpdate(pi, OLDEST_PI);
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
			command(name, description, load) {
				const command = once(load);
				pi.registerCommand(name, {
					description,
					getArgumentCompletions: async (typed) => (await import("./commands.ts")).complete(await command(), typed),
					handler: async (typed, ctx) => (await import("./commands.ts")).run(host, name, await command(), typed, ctx),
				});
			},
		};
		await wire(host);
	};
}

/** Defers `create` to first use and keeps its result: the way an `index.ts` loads the rest of its capability. */
export function once<Value>(create: () => Value): () => Value {
	let created: { value: Value } | undefined;
	return () => {
		created ??= { value: create() };
		return created.value;
	};
}
