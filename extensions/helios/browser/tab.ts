import { EventEmitter, once } from "node:events";
import type { Dialog, Frame, Locator, Page, Request } from "playwright-core";
import { oneLine, shorten } from "../../shared/text.ts";
import { changes, findLines, pageOf, References, staleError } from "../outline.ts";
import { ConsoleLog } from "./console.ts";
import { addEditorTexts, withEditorRoles } from "./editors.ts";
import { type AsyncMask, isLoaded, PageSecrets } from "./secrets.ts";
import { type AriaNode, fieldTexts, type Outline, outlineOf } from "./tree.ts";

const AWAITED = ["document", "fetch", "xhr", "script"];
/** How long the requests that an action caused may hold up its result. */
const SETTLE_MS = 2000;
const SNAPSHOT_MS = 20_000;
const SLOW_FRAME_MS = 4000;
const LINK_REFERENCE = /(?<=\]\()e\d+/g;

export type ElementAction<Value> = (element: Locator, options: { signal: AbortSignal }) => Promise<Value>;

/** One page, and what the model knows of it. */
export class Tab {
	readonly page: Page;
	readonly console: ConsoleLog;
	readonly secrets: PageSecrets;
	/** While one is open, the page does nothing else. */
	dialog: Dialog | undefined;
	readonly #references: References;
	readonly #events = new EventEmitter();
	readonly #mask: AsyncMask;
	readonly #pending = new Set<Request>();
	/** Once on, it stays on: an element whose role changes gets a new reference. */
	#lendsRoles = false;
	#requestCount = 0;
	#seen: { lines?: string[]; heading?: string } = {};

	constructor(page: Page, mask: AsyncMask, nextReference: () => number) {
		this.page = page;
		this.console = new ConsoleLog(page);
		this.secrets = new PageSecrets(page, mask);
		this.#mask = mask;
		this.#references = new References(nextReference);
		page.on("dialog", (dialog) => {
			this.dialog = dialog;
			this.#events.emit("dialog");
		});
		page.on("dialogclosed", (dialog) => {
			if (this.dialog === dialog) this.dialog = undefined;
		});
		page.on("domcontentloaded", () => this.forget());
		page.on("request", (request) => {
			if (!AWAITED.includes(request.resourceType())) return;
			this.#pending.add(request);
			this.#requestCount++;
		});
		const ended = (request: Request) => {
			if (this.#pending.delete(request) && this.#pending.size === 0) this.#events.emit("idle");
		};
		page.on("requestfinished", ended).on("requestfailed", ended);
	}

	/** Has the next report show the page anew. */
	forget(): void {
		this.#seen = {};
	}

	/** Starts a call. Requests that are already under way, such as a long poll, will not be waited for. */
	begin(): void {
		this.#pending.clear();
	}

	/** Gives way if the page opens a dialog, which would block `work` until it is answered. */
	async unlessDialog<Value>(work: Promise<Value>): Promise<Value | undefined> {
		const done = new AbortController();
		const opened = this.dialog ? Promise.resolve() : once(this.#events, "dialog", { signal: done.signal });
		try {
			return await Promise.race([work, opened.then(() => undefined)]);
		} finally {
			done.abort();
		}
	}

	/** Playwright would wait for an element that is gone, so it is counted meanwhile, which takes less than any action. */
	async onElement<Value>(reference: string, cancel: AbortSignal, act: ElementAction<Value>): Promise<Value> {
		const key = this.#references.keyOf(reference);
		if (!key) throw staleError(reference);
		const [element, gone] = [this.page.getByRef(key), new AbortController()];
		// Counting throws when the element's document is gone.
		const counted = element.count().then(
			(found) => found || gone.abort(),
			() => gone.abort(),
		);
		try {
			return await act(element, { signal: AbortSignal.any([cancel, gone.signal]) });
		} catch (error) {
			await counted;
			throw gone.signal.aborted ? staleError(reference) : error;
		}
	}

	/** Playwright waits for every frame, and a lazy one would never come. One that is not in time is left out. */
	async #tree(): Promise<AriaNode[]> {
		const parents = new Set(
			this.page.frames().flatMap((frame) => (isLoaded(frame) ? [] : (frame.parentFrame() ?? []))),
		);
		const hurry = (parent: Frame) =>
			parent.locator("iframe[loading=lazy i]").evaluateAll((all) => {
				for (const frame of all) Object.assign(frame, { loading: "eager" });
			});
		await Promise.allSettled([...parents].map(hurry));
		const timeout = parents.size > 0 ? SLOW_FRAME_MS : SNAPSHOT_MS;
		return (await this.page.ariaSnapshotJSON({ mode: "ai", timeout })) as AriaNode[];
	}

	async #read(): Promise<Outline & { heading: string }> {
		const tree = () => this.#tree();
		const [roots, early] = await Promise.all([
			this.#lendsRoles ? withEditorRoles(this.page, tree) : tree(),
			this.secrets.look(),
		]);
		if (early?.hasBareEditors && !this.#lendsRoles) {
			this.#lendsRoles = true;
			return this.#read();
		}
		// A field may have been filled, or a frame loaded, between the two.
		const isComplete = early && fieldTexts(roots).every((text) => early.values.has(oneLine(text)));
		const seen = isComplete ? early : await this.secrets.look();
		if (seen?.hasEditors || this.#lendsRoles) await addEditorTexts(this.page, roots);
		const title = seen?.title ?? (await this.page.title());
		const outline = outlineOf(roots, this.#references, seen && this.secrets.passwords);
		// Guard masks results, but would not know a secret that paging had cut in two.
		const masked = await this.#mask([oneLine(title), this.page.url(), ...outline.lines].join("\n"));
		const lines = masked.split("\n");
		const heading = lines.splice(0, 2).map((text) => shorten(text, 300));
		return { ...outline, lines, heading: `Page: ${heading.filter(Boolean).join(" · ")}` };
	}

	/** Waits for the requests of this call, and says whether they ended in time. */
	async settle(signal = AbortSignal.timeout(SETTLE_MS)): Promise<boolean> {
		if (this.#pending.size === 0) return !signal.aborted;
		const [idle] = await Promise.allSettled([once(this.#events, "idle", { signal })]);
		if (idle.status === "rejected") this.#pending.clear();
		return idle.status === "fulfilled";
	}

	/** Reads again for as long as the page goes on fetching. */
	async #readSettled() {
		const patience = AbortSignal.timeout(SETTLE_MS);
		for (;;) {
			const isInTime = await this.settle(patience);
			const requestCount = this.#requestCount;
			const outline = await this.#read();
			if (!isInTime || requestCount === this.#requestCount) return outline;
		}
	}

	async snapshot(page?: number): Promise<string> {
		const { lines, heading } = await this.#readSettled();
		this.#seen = { lines, heading };
		return `${heading}\n${pageOf(lines.join("\n"), page)}`;
	}

	async changes(): Promise<string> {
		const { lines, heading } = await this.#readSettled();
		const before = this.#seen;
		this.#seen = { lines, heading };
		return (heading === before.heading ? "" : `${heading}\n`) + changes(before.lines, lines);
	}

	/** Unlike a snapshot, it gives plain text a reference, and says where links lead. */
	async find(text: string): Promise<string> {
		const { lines, holders, targets } = await this.#readSettled();
		const found = findLines(lines, text, (line, index) => {
			const holder = holders[index];
			return holder && !line.startsWith("[") ? `${line} (in ${this.#references.name(holder)})` : line;
		});
		const names = found.match(LINK_REFERENCE) ?? [];
		const masked = await this.#mask(names.map((name) => oneLine(targets.get(name) ?? "")).join("\n"));
		const addresses = masked.split("\n");
		return found.replace(LINK_REFERENCE, (name) => `${name} ${shorten(addresses.shift() ?? "", 200)}`);
	}
}
