import type { Host } from "../../shared/capability.ts";
import { refuseInPlanMode } from "../../shared/refusals.ts";
import { openSettings, type Settings } from "../../shared/settings/settings.ts";
import { count } from "../../shared/text.ts";
import { showStatus } from "../../shared/ui/show.ts";
import { createQueue, maskerOf, type Result } from "../calls.ts";
import type { BrowserInput } from "../index.ts";
import { SETTINGS } from "../settings.ts";
import { isAct } from "./actions.ts";
import { Call } from "./call.ts";
import { attach, launch } from "./launch.ts";
import { Session } from "./session.ts";

/** `helios_browser`, and the one browser of a Pi session. */
export class BrowserTool {
	readonly #host: Host;
	readonly #settings: Settings<typeof SETTINGS>;
	readonly #inTurn = createQueue();
	#session: Session | undefined;
	#lastReference = 0;

	constructor(host: Host) {
		this.#host = host;
		this.#settings = openSettings(host, SETTINGS);
		host.pi.on("session_shutdown", async () => void (await this.close()));
	}

	/** None once the user has closed its window, or it has crashed. */
	get session(): Session | undefined {
		return this.#session?.isOpen ? this.#session : undefined;
	}

	get status(): string {
		const { session } = this;
		if (!session) return "closed";
		const whose = session.isUsers ? `yours, on port ${session.options.port}` : "Helios's own";
		return [whose, count(session.tabs.size, "tab"), session.current?.page.url()].filter(Boolean).join(" · ");
	}

	async run({ next = [], ...first }: BrowserInput, cancel?: AbortSignal): Promise<Result> {
		const host = this.#host;
		const steps = [first, ...next];
		const act = steps.find(isAct);
		if (act) await refuseInPlanMode(host.bus, `the browser's ${act.action}`);
		const signal = AbortSignal.any(cancel ? [host.signal, cancel] : [host.signal]);
		return this.#inTurn(async () => new Call(host, this, await maskerOf(host.bus), signal).run(steps));
	}

	#place() {
		return { cwd: this.#host.ctx.cwd, nextReference: () => ++this.#lastReference };
	}

	async #launch(visible?: boolean): Promise<Session> {
		const [settings, place] = [await this.#settings.get(), this.#place()];
		const isVisible = visible ?? settings["helios.visible"];
		return new Session(await launch({ ...settings, "helios.visible": isVisible }), { ...place, isVisible });
	}

	/** Puts `session` in the place of the one before, which it closes. */
	async #replace(session: Session | undefined): Promise<void> {
		const before = this.#session;
		this.#session = session;
		await before?.connection.close();
		if (!this.#host.signal.aborted) {
			showStatus(this.#host, "browser", session?.isUsers ? { text: "in your browser", tone: "warning" } : undefined);
		} else if (session) {
			// The Pi session ended while the browser was starting.
			await this.#replace(undefined);
			this.#host.signal.throwIfAborted();
		}
	}

	/** The open browser, or else a new one. */
	async start(): Promise<Session> {
		const session = this.session ?? (await this.#launch());
		if (session !== this.#session) await this.#replace(session);
		return session;
	}

	async attach(port: number): Promise<Session> {
		const place = this.#place();
		const session = new Session(await attach(port), { ...place, port });
		await this.#replace(session);
		return session;
	}

	async close(): Promise<string> {
		const { session } = this;
		await this.#replace(undefined);
		if (!session) return "No browser was open.";
		return session.isUsers ? "Detached. The user's browser stays open." : "Closed.";
	}

	/** Chromium cannot gain or lose its window, so another takes over the cookies, the storage and the current page. */
	setVisible(visible: boolean): Promise<void> {
		return this.#inTurn(async () => {
			const before = this.session;
			if (!before || before.isUsers || before.options.isVisible === visible) return;
			if (before.current?.dialog) throw new Error("The page waits with a dialog. Have the agent answer it first.");
			const url = before.current?.page.url();
			const state = await before.connection.context.storageState({ indexedDB: true });
			const session = await this.#launch(visible);
			await this.#replace(session);
			await session.connection.context.setStorageState(state);
			if (url?.startsWith("file:")) await session.confineFiles();
			if (url && /^(https?|file):/.test(url)) await session.current?.page.goto(url, { waitUntil: "commit" });
		});
	}
}
