import type { Page } from "playwright-core";
import { oneLine, shorten } from "../../shared/text.ts";
import { until } from "../calls.ts";
import { isProjectFile, type Project } from "./addresses.ts";
import type { Connection } from "./launch.ts";
import type { AsyncMask } from "./secrets.ts";
import { Tab } from "./tab.ts";

const ACTION_MS = 5000;
const NAVIGATION_MS = 30_000;
const TITLE_MS = 1000;
const MOST_LISTED = 50;
const READABLE = /^(https?:|blob:|chrome-error:|about:blank|$)/;

interface Options {
	project: Project;
	mask: AsyncMask;
	/** The debugging port, when the browser is the user's. */
	port?: number;
	isVisible?: boolean;
	nextReference(): number;
}

/** One browser and its tabs. */
export class Session {
	readonly connection: Connection;
	readonly options: Options;
	readonly tabs = new Map<number, Tab>();
	/** In the user's browser there is none until the model picks or opens one. */
	current: Tab | undefined;
	isOpen = true;
	/** The tabs that Helios opened, and those that they opened. */
	readonly #own = new WeakSet<Page>();
	#notices: string[] = [];
	#lastId = 0;
	#fileRoute: Promise<unknown> | undefined;

	constructor(connection: Connection, options: Options) {
		this.connection = connection;
		this.options = options;
		const { context } = connection;
		context.setDefaultTimeout(ACTION_MS);
		context.setDefaultNavigationTimeout(NAVIGATION_MS);
		for (const page of context.pages()) this.#adopt(page);
		context.on("page", (page) => this.#adopt(page));
		context.on("close", () => {
			this.isOpen = false;
		});
		if (!this.isUsers) this.current = this.tabs.get(1);
	}

	get isUsers(): boolean {
		return this.options.port !== undefined;
	}

	#adopt(page: Page): void {
		const id = ++this.#lastId;
		const tab = new Tab(page, this.options.mask, this.options.nextReference);
		this.tabs.set(id, tab);
		const tell = (notice: string) => this.current === tab && this.#notices.push(`[${notice}]`);
		page.on("download", () => tell(`The page offered a download${this.isUsers ? "" : ", which is not saved"}.`));
		page.on("popup", (popup) => {
			if (this.#own.has(page)) this.#own.add(popup);
			const opened = [...this.tabs].find(([, it]) => it.page === popup)?.[0];
			if (opened) tell(`The page opened tab ${opened}: switch with tabs.`);
		});
		page.on("close", () => {
			this.tabs.delete(id);
			if (this.current === tab) this.select([...this.tabs.values()].findLast((it) => this.owns(it)));
		});
	}

	owns({ page }: Tab): boolean {
		return !this.isUsers || this.#own.has(page);
	}

	tab(id: number): Tab {
		const tab = this.tabs.get(id);
		if (!tab) throw new Error(`There is no tab ${id}. List them with tabs.`);
		return tab;
	}

	select(tab: Tab | undefined): void {
		this.current = tab;
		tab?.forget();
	}

	async newTab(): Promise<Tab> {
		const page = await this.connection.context.newPage();
		this.#own.add(page);
		const tab = [...this.tabs.values()].find((it) => it.page === page) as Tab;
		this.select(tab);
		return tab;
	}

	/** The current tab, unless it shows what the model may not see, such as the browser's settings. */
	readable(): Tab {
		if (!this.current) throw new Error("No tab is chosen. Pick one with tabs, or open one with navigate.");
		const url = this.current.page.url();
		const isOwnFile = url.startsWith("file:") && !this.isUsers && isProjectFile(url, this.options.project);
		if (READABLE.test(url) || isOwnFile) return this.current;
		throw new Error("This tab shows neither a web page nor a page of the project, so it is off limits.");
	}

	/** Web pages cannot load files, so requests are intercepted, which costs time, only once a file has been opened. */
	async confineFiles(): Promise<void> {
		if (this.isUsers) throw new Error("Files open only in Helios's own browser. Use detach, then start.");
		this.#fileRoute ??= this.connection.context.route(/^file:/, (route) =>
			isProjectFile(route.request().url(), this.options.project) ? route.continue() : route.abort("accessdenied"),
		);
		await this.#fileRoute;
	}

	/** Says once what the current tab has done that its text does not show. */
	notices(): string[] {
		return [...new Set(this.#notices.splice(0))];
	}

	async list(): Promise<string> {
		const lines = [...this.tabs].slice(-MOST_LISTED).map(async ([id, tab]) => {
			// A tab that is asleep, or waits for a dialog, does not answer.
			const title = await until(AbortSignal.timeout(TITLE_MS), tab.page.title()).catch(() => "");
			const shown = async (text: string) => shorten(await this.options.mask(oneLine(text)), 120);
			const [name, url] = [await shown(title), await shown(tab.page.url())];
			return [`${id}.`, name, url, tab === this.current && "(current)"].filter(Boolean).join(" ");
		});
		const older = this.tabs.size > MOST_LISTED ? [`[The newest ${MOST_LISTED} of ${this.tabs.size} tabs.]`] : [];
		return [...older, ...(await Promise.all(lines))].join("\n") || "No tabs.";
	}
}
