// One call of the tool: its steps in order, and then what changed.
import { clean, messageOf, oneLine, shorten } from "../../shared/text.ts";
import { type Image, isSeenByGuard, need, outsideLabel, type Result, until } from "../calls.ts";
import type { Step } from "../index.ts";
import { MOVES, READINGS } from "./actions.ts";
import { addressOf } from "./addresses.ts";
import type { Browser } from "./browser.ts";
import type { Session } from "./session.ts";
import type { Tab } from "./tab.ts";

/** Not every call of Playwright's has a limit of its own, and a page can hang. */
const STEP_SECONDS = 65;
const LONGEST_RESULT = 40_000;
const DEFAULT_PORT = 9222;

/** Playwright's first line, and the last reason that its log gives for waiting. */
function causeOf(error: unknown): string {
	const [first = "", ...log] = clean(messageOf(error)).split("\n");
	const reason = log.findLast((line) => /intercepts|is not |not find|outside of/.test(line));
	const cause = first.replace(/^\w+\.\w+: (Error: )?/, "") + (reason ? ` ${oneLine(reason).replace(/^- /, "")}` : "");
	// It quotes the element that is in the way, which may be a password field.
	return cause.replace(/ value=".*>/, " …>");
}

export class Call {
	readonly #browser: Browser;
	readonly #pi: Browser["pi"];
	readonly #signal: AbortSignal;
	readonly #output: (string | Image | undefined)[] = [];
	/** The page may have changed since the model last saw it. */
	#isBehind = false;

	constructor(browser: Browser, signal: AbortSignal) {
		this.#browser = browser;
		this.#pi = browser.pi;
		this.#signal = signal;
	}

	async run(steps: Step[], hasGuard: boolean): Promise<Result> {
		this.#browser.session?.current?.begin();
		let failure: string | undefined;
		for (const [index, step] of steps.entries()) {
			try {
				this.#signal.throwIfAborted();
				await this.#perform(step);
			} catch (error) {
				const where = steps.length > 1 ? `Stopped at action ${index + 1} of ${steps.length}, ${step.action}: ` : "";
				failure = where + shorten(await this.#pi.mask(causeOf(error)), 1000);
				break;
			}
		}
		const { session } = this.#browser;
		if (session && !this.#signal.aborted)
			await this.#catchUp(session).catch((error) => this.#output.push(causeOf(error)));
		return this.#result(steps, failure, hasGuard);
	}

	async #catchUp(session: Session): Promise<void> {
		const tab = session.current;
		if (tab && this.#isBehind && !tab.dialog) {
			const changes = await this.#within(session.readable(), () => tab.changes());
			// The page may have gone elsewhere while it was read.
			session.readable();
			this.#output.push(changes);
		}
		const message = tab?.dialog && shorten(await this.#pi.mask(oneLine(tab.dialog.message())), 1000);
		if (tab?.dialog)
			this.#output.push(`[The page waits with a dialog (${tab.dialog.type()}): "${message}" Answer with dialog.]`);
		this.#output.push(tab?.console.notice(), ...session.notices());
	}

	#result(steps: Step[], failure: string | undefined, hasGuard: boolean): Result {
		const url = URL.parse(this.#browser.session?.current?.page.url() ?? "");
		const place = url?.host || url?.pathname.split("/").at(-1);
		const isLabelled = hasGuard && steps.some((step) => isSeenByGuard(step.url));
		const texts = this.#output.filter((part) => typeof part === "string");
		const label = this.#browser.session && !isLabelled && outsideLabel(url?.host || "the browser");
		const text = [label, failure, ...texts].filter(Boolean).join("\n");
		const cut = text.length > LONGEST_RESULT ? "\n[Cut here. Read less in one call.]" : "";
		// The row of a single step shows its address already.
		const isNamed = steps.length === 1 && place && steps[0]?.url?.includes(place);
		const summary = [steps.length > 1 && `${steps.length} actions`, !isNamed && place].filter(Boolean).join(" · ");
		return {
			content: [
				{ type: "text", text: shorten(text, LONGEST_RESULT) + cut },
				...this.#output.filter((part) => typeof part === "object"),
			],
			details: { summary: failure ?? (summary || undefined) },
			isError: failure !== undefined,
		};
	}

	/** Waits for work on a page until it is done, the page opens a dialog, time is up or the user cancels. */
	#within<Value>(tab: Tab, work: (signal: AbortSignal) => Promise<Value>): Promise<Value | undefined> {
		if (tab.dialog) throw new Error("A dialog is open. Answer it first.");
		const signal = AbortSignal.any([this.#signal, AbortSignal.timeout(STEP_SECONDS * 1000)]);
		return until(signal, tab.unlessDialog(work(signal)));
	}

	#session(): Session {
		if (!this.#browser.session) throw new Error("No browser is open. Use start.");
		return this.#browser.session;
	}

	async #perform(step: Step): Promise<unknown> {
		switch (step.action) {
			case "start":
				if (this.#browser.session?.isUsers)
					throw new Error("Helios is attached to the user's browser. Use detach first.");
				return step.url ? this.#navigate(step.url) : this.#browser.start().then(() => this.#output.push("Started."));
			case "navigate":
				return this.#navigate(need(step, "url"));
			case "attach":
				return this.#attach(step.port ?? DEFAULT_PORT);
			case "close":
			case "detach":
				if (step.action === "close" && step.tab) return this.#closeTab(this.#session().tab(step.tab));
				return this.#output.push(await this.#browser.close());
			case "tabs":
				return this.#tabs(step);
			case "dialog":
				return this.#answer(step);
			case "console":
				await this.#session().readable().settle();
				return this.#output.push(await this.#session().readable().console.read(this.#pi.mask));
			default:
				return this.#onPage(step);
		}
	}

	async #onPage(step: Step): Promise<void> {
		const tab = this.#session().readable();
		const scene = (signal: AbortSignal) => ({ tab, step, signal });
		const [move, reading] = [MOVES[step.action], READINGS[step.action]];
		if (move) {
			await this.#within(tab, (signal) => move(scene(signal)));
			this.#isBehind = true;
		} else if (reading) {
			const output = await this.#within(tab, (signal) => reading(scene(signal)));
			this.#session().readable();
			this.#output.push(output);
			if (step.action === "snapshot") this.#isBehind = false;
		}
	}

	async #navigate(typed: string, inNewTab = false): Promise<void> {
		const url = addressOf(typed, await this.#pi.project());
		if (!isSeenByGuard(typed)) await this.#pi.checkAddress(url);
		const session = await this.#browser.start();
		if (url.startsWith("file:")) await session.confineFiles();
		const tab = (!inNewTab && session.current) || (await session.newTab());
		await this.#within(tab, (signal) => tab.page.goto(url, { signal }));
		this.#isBehind = true;
	}

	async #tabs({ url, tab }: Step): Promise<void> {
		if (url) return this.#navigate(url, true);
		const session = this.#session();
		if (!tab) return void this.#output.push(await session.list());
		session.select(session.tab(tab));
		await session.readable().page.bringToFront();
		this.#isBehind = true;
	}

	async #answer({ off, text }: Step): Promise<void> {
		const tab = this.#session().readable();
		const { dialog } = tab;
		if (!dialog) throw new Error("No dialog is open.");
		tab.dialog = undefined;
		await (off ? dialog.dismiss() : dialog.accept(text));
		this.#isBehind = true;
	}

	async #attach(port: number): Promise<void> {
		if (this.#browser.session) throw new Error("A browser is already open. Use close first.");
		const consequence = "The agent could read every tab, and act as you on every site where you are signed in.";
		const request = { title: "Let the agent use your browser?", subject: `127.0.0.1:${port}`, consequence };
		await this.#pi.askConsent({ ...request, label: "Attach", risky: true });
		const session = await this.#browser.attach(port);
		this.#output.push("Attached. navigate opens a new tab; tabs switches to one of these:", await session.list());
	}

	async #closeTab(tab: Tab): Promise<void> {
		const session = this.#session();
		if (!session.owns(tab)) {
			await this.#pi.refuseInPlanMode("closing the user's tab");
			const request = { title: "Close your tab?", subject: shorten(tab.page.url(), 300), label: "Close it" };
			const consequence = "Anything unsaved in it is lost.";
			await this.#pi.askConsent({ ...request, consequence, dangerous: true });
		}
		await tab.page.close();
		this.#output.push(await session.list());
	}
}
