import { clean, messageOf, oneLine, shorten } from "../../shared/text.ts";
import { findLines, pageOf } from "../outline.ts";
import type { HeliosSettings } from "../settings.ts";
import { Thread } from "../thread/thread.ts";
import type { Extract, serve } from "./extract.ts";
import { type Fetched, type Network, PublicWeb } from "./fetch.ts";
import { webAddress } from "./policy.ts";
import { Renderer } from "./render.ts";

const MOST_PAGES = 25;
const PAGE_SECONDS = 30;
const PART_CHARACTERS = 12_000;
/** A page with scripts and less text than this is taken for an empty shell. */
const LEAST_TEXT = 200;

type Page = Extract & { url: string };

export interface Reading {
	url: string;
	page?: number;
	find?: string;
	scripts?: boolean;
}

function decode({ type, body }: Fetched): string {
	const declared = `${type} ${/<meta[^>]+charset[^>]+/i.exec(body.toString("latin1", 0, 2048))?.[0]}`;
	return new TextDecoder(/charset=["']?([\w-]+)/i.exec(declared)?.[1]).decode(body);
}

/** A page can take the parser minutes, so each has a thread that can be ended. */
const extract = (html: string, url: string, signal: AbortSignal) =>
	new Thread<typeof serve>("web/extract.ts").once((call) => call.extract(html, url), signal);

/** The pages of one run, as Markdown. Each is fetched once. */
export class Reader {
	/** The addresses that were read, before and after redirects. */
	readonly opened = new Set<string>();
	readonly #web: PublicWeb;
	readonly #renderer: Renderer;
	readonly #pages = new Map<string, Promise<Page>>();
	#fetches = 0;

	constructor(network: Network, settings: HeliosSettings) {
		this.#web = new PublicWeb(network);
		this.#renderer = new Renderer(this.#web, settings);
	}

	async read({ url: typed, page, find, scripts = false }: Reading): Promise<string> {
		const { href } = webAddress(typed);
		const key = `${scripts} ${href}`;
		const loading = this.#pages.get(key) ?? this.#load(href, scripts);
		this.#pages.set(key, loading);
		const { url, title, markdown } = await loading.catch((error) => {
			this.#pages.delete(key);
			throw error;
		});
		this.opened.add(href).add(url);
		const text = find ? findLines(markdown.split("\n"), find) : pageOf(markdown, page, PART_CHARACTERS);
		return `${[shorten(oneLine(title), 200), url].filter(Boolean).join(" · ")}\n\n${clean(text)}`;
	}

	async #load(address: string, withScripts: boolean): Promise<Page> {
		if (++this.#fetches > MOST_PAGES) throw new Error(`This run has used its ${MOST_PAGES} pages. Report now.`);
		const timeout = AbortSignal.timeout(PAGE_SECONDS * 1000);
		try {
			return await this.#convert(address, withScripts, timeout);
		} catch (error) {
			throw timeout.aborted ? new Error(`${address} took more than ${PAGE_SECONDS} seconds.`) : error;
		}
	}

	async #convert(address: string, withScripts: boolean, signal: AbortSignal): Promise<Page> {
		const fetched = await this.#web.get(address, signal);
		const { url, status, type } = fetched;
		if (status >= 400) throw new Error(`${url} answered ${status}.`);
		if (type && !/html/i.test(type)) {
			if (/^text\/|json|xml|javascript|yaml/i.test(type)) return { url, title: "", markdown: decode(fetched) };
			throw new Error(`${url} is ${type}, and only text can be read.`);
		}
		const plain = { url, ...(await extract(decode(fetched), url, signal)) };
		if (!withScripts && !(plain.hasScripts && plain.markdown.length < LEAST_TEXT)) return plain;
		try {
			const rendered = await this.#renderer.render(fetched, signal);
			return { url: webAddress(rendered.url).href, ...(await extract(rendered.html, rendered.url, signal)) };
		} catch (error) {
			return {
				...plain,
				markdown: `[Its scripts could not be run: ${messageOf(error).split("\n")[0]}]\n${plain.markdown}`,
			};
		}
	}

	async close(): Promise<void> {
		await Promise.all([this.#renderer.close(), this.#web.close()]);
	}
}
