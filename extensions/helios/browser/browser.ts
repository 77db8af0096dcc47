// The browser's thread.
import { count } from "../../shared/text.ts";
import type { ConsentRequest } from "../consent.ts";
import type { Step } from "../index.ts";
import type { HeliosSettings } from "../settings.ts";
import type { Remote } from "../thread/channel.ts";
import type { Project } from "./addresses.ts";
import { Call } from "./call.ts";
import { attach, launch } from "./launch.ts";
import { Session } from "./session.ts";

/** What the thread asks of Pi. A refusal is thrown. */
export interface PiFunctions {
	settings(): Promise<HeliosSettings>;
	project(): Project;
	mask(text: string): string;
	askConsent(request: ConsentRequest): Promise<void>;
	refuseInPlanMode(act: string): Promise<void>;
	checkAddress(url: string): Promise<void>;
	showAttached(isAttached: boolean): void;
}

/** The one browser of a Pi session. */
export class Browser {
	readonly pi: Remote<PiFunctions>;
	#session: Session | undefined;
	#lastReference = 0;

	constructor(pi: Remote<PiFunctions>) {
		this.pi = pi;
	}

	/** None once the user has closed its window, or it has crashed. */
	get session(): Session | undefined {
		return this.#session?.isOpen ? this.#session : undefined;
	}

	get status(): string | undefined {
		const { session } = this;
		if (!session) return undefined;
		const whose = session.isUsers ? `yours, on port ${session.options.port}` : "Helios's own";
		return [whose, count(session.tabs.size, "tab"), session.current?.page.url()].filter(Boolean).join(" · ");
	}

	async #place() {
		return { project: await this.pi.project(), mask: this.pi.mask, nextReference: () => ++this.#lastReference };
	}

	async #launch(visible?: boolean): Promise<Session> {
		const [settings, place] = [await this.pi.settings(), await this.#place()];
		const isVisible = visible ?? settings["helios.visible"];
		return new Session(await launch({ ...settings, "helios.visible": isVisible }), { ...place, isVisible });
	}

	/** Puts `session` in the place of the one before, which it closes. */
	async #replace(session: Session | undefined): Promise<void> {
		const before = this.#session;
		this.#session = session;
		await before?.connection.close();
	}

	/** The open browser, or else a new one. */
	async start(): Promise<Session> {
		const session = this.session ?? (await this.#launch());
		if (session !== this.#session) await this.#replace(session);
		return session;
	}

	async attach(port: number): Promise<Session> {
		const place = await this.#place();
		const session = new Session(await attach(port), { ...place, port });
		await this.#replace(session);
		// Also when the user quits their browser.
		session.connection.context.on("close", () => this.pi.showAttached(false));
		await this.pi.showAttached(true);
		return session;
	}

	async close(): Promise<string> {
		const { session } = this;
		await this.#replace(undefined);
		if (!session) return "No browser was open.";
		return session.isUsers ? "Detached. The user's browser stays open." : "Closed.";
	}

	/** Chromium cannot gain or lose its window, so another takes over the cookies, the storage and the current page. */
	async setVisible(visible: boolean): Promise<void> {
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
	}
}

export function serve(pi: Remote<PiFunctions>) {
	const browser = new Browser(pi);
	let running = new AbortController();
	return {
		run(steps: Step[], hasGuard: boolean) {
			running = new AbortController();
			return new Call(browser, running.signal).run(steps, hasGuard);
		},
		cancel: () => running.abort(new Error("Cancelled.")),
		status: () => browser.status,
		close: () => browser.close(),
		setVisible: (visible: boolean) => browser.setVisible(visible),
	};
}
