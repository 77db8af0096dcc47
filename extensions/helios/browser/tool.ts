import { type Host, takeTurns } from "../../shared/capability.ts";
import { projectRoot } from "../../shared/paths.ts";
import { refuseInPlanMode } from "../../shared/refusals.ts";
import { openSettings } from "../../shared/settings/settings.ts";
import { showStatus } from "../../shared/ui/show.ts";
import type { Result } from "../calls.ts";
import { askConsent } from "../consent.ts";
import type { BrowserInput, Step } from "../index.ts";
import { SETTINGS } from "../settings.ts";
import { Thread } from "../thread/thread.ts";
import type { PiFunctions, serve } from "./browser.ts";

/** Whether a step can change anything beyond the browser, which plan mode forbids. */
const isAct = ({ action, off }: Step): boolean =>
	["click", "fill", "press", "select", "check"].includes(action) || (action === "dialog" && !off);

/** `helios_browser`: Pi's end of the thread that drives the browser. */
export class BrowserTool {
	readonly #host: Host;
	readonly #inTurn = takeTurns();
	#thread: Thread<typeof serve> | undefined;
	/** Those of the call that is running. */
	#call: { signal?: AbortSignal; mask(text: string): string } = { mask: String };

	constructor(host: Host) {
		this.#host = host;
		host.pi.on("session_shutdown", () => this.close().finally(() => this.#thread?.stop()));
	}

	#piFunctions(): PiFunctions {
		const host = this.#host;
		const settings = openSettings(host, SETTINGS);
		return {
			settings: () => settings.get(),
			project: () => ({ cwd: host.ctx.cwd, root: projectRoot(host.ctx.cwd) }),
			mask: (text) => this.#call.mask(text),
			askConsent: (request) => askConsent(host, request, this.#call.signal),
			refuseInPlanMode: (act) => refuseInPlanMode(host.bus, act),
			checkAddress: async (url) => {
				const verdict = await host.bus.ask("guard.address", { asker: "Helios", url, signal: this.#call.signal });
				if (verdict && !verdict.allowed) throw new Error(verdict.reason);
			},
			showAttached: (isAttached) => {
				if (host.signal.aborted) return;
				showStatus(host, "browser", isAttached ? { text: "in your browser", tone: "warning" } : undefined);
			},
		};
	}

	get #running() {
		return this.#thread?.hasEnded ? undefined : this.#thread?.call;
	}

	async run({ next = [], ...first }: BrowserInput, cancel?: AbortSignal): Promise<Result> {
		const host = this.#host;
		const steps = [first, ...next];
		const act = steps.find(isAct);
		if (act) await refuseInPlanMode(host.bus, `the browser's ${act.action}`);
		const signal = AbortSignal.any(cancel ? [host.signal, cancel] : [host.signal]);
		return this.#inTurn(async () => {
			const mask = await host.bus.ask("guard.masker");
			signal.throwIfAborted();
			this.#call = { signal, mask: mask ?? String };
			if (!this.#thread || this.#thread.hasEnded) this.#thread = new Thread("browser/browser.ts", this.#piFunctions());
			const { call } = this.#thread;
			const abort = () => void Promise.allSettled([call.cancel()]);
			signal.addEventListener("abort", abort);
			return call.run(steps, mask !== undefined).finally(() => signal.removeEventListener("abort", abort));
		});
	}

	async status(): Promise<string> {
		return (await this.#running?.status()) ?? "closed";
	}

	async close(): Promise<void> {
		await this.#running?.close();
	}

	setVisible(visible: boolean): Promise<void> {
		return this.#inTurn(async () => this.#running?.setVisible(visible));
	}
}
