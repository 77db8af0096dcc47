import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { connect } from "./bus.ts";
import { type Host, load, once } from "./capability.ts";
import { compileQuickly, type Loader } from "./compile/in-pi.ts";

export const OLDEST_PI = "1.9.1";

export type CreateHost = (pi: ExtensionAPI, loader: Loader) => Host | undefined;

const commands = () => load(() => import("./commands.ts"));

function createHost(pi: ExtensionAPI, loader: Loader, session: { ctx?: ExtensionContext }): Host {
	compileQuickly(loader);
	const lifetime = new AbortController();
	pi.on("session_start", (_event, ctx) => {
		session.ctx = ctx;
	});
	pi.on("session_shutdown", () => lifetime.abort());
	const host: Host = {
		pi,
		bus: connect(pi.events),
		signal: lifetime.signal,
		get ctx() {
			if (!session.ctx) throw new Error("The Pi session has not started yet.");
			return session.ctx;
		},
		command(name, description, define) {
			const command = once(define);
			pi.registerCommand(name, {
				description,
				getArgumentCompletions: async (typed) => (await commands()).complete(await command(), typed),
				handler: async (typed, ctx) => (await commands()).run(host, name, await command(), typed, ctx),
			});
		},
	};
	return host;
}

/** How this Pi's extensions get their hosts. In a Pi that is too old they get none, and the user gets one line. */
export async function hostFactory(pi: ExtensionAPI): Promise<CreateHost> {
	// Under its former name Pi does not supply this package, and a checkout's own copy would answer instead.
	const { VERSION } = "appendUsage" in pi ? await import("@earendil-works/pi-coding-agent") : { VERSION: "0" };
	if (VERSION.localeCompare(OLDEST_PI, "en", { numeric: true }) >= 0) {
		// One context for all, since a capability that has had its `session_start` may call on one that has not.
		const session = {};
		return (own, loader) => createHost(own, loader, session);
	}
	pi.on("session_start", (_event, ctx) => {
		const line = `Pylon needs Pi ${OLDEST_PI} or newer. Update Pi: npm install -g @earendil-works/pi-coding-agent`;
		if (ctx.hasUI) ctx.ui.notify(line, "warning");
		else console.error(line);
	});
	return () => undefined;
}
