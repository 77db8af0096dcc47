import { z } from "zod";
import { oneLine, shorten } from "../../shared/text.ts";
import { jsonRequest } from "../json-request.ts";

const BRAVE = "https://api.search.brave.com/res/v1/web/search";
const MOST_RESULTS = 8;

const text = z.string().nullish();
const Hits = z.array(z.object({ url: z.string(), title: text, content: text, description: text }));
const Answer = z.object({ results: Hits.optional(), web: z.object({ results: Hits }).optional() });

/** `engine` is the setting `helios.search`. Being the user's choice, it may be on a private network. */
export function searchRequest(engine: string, query: string, braveKey: string | undefined) {
	const isBrave = engine === "brave";
	if (isBrave && !braveKey) throw new Error("Search is unavailable: BRAVE_API_KEY is not set.");
	const url = new URL(isBrave ? BRAVE : engine);
	if (!isBrave) {
		url.pathname = url.pathname.replace(/(\/search)?\/*$/, "/search");
		url.searchParams.set("format", "json");
	}
	url.searchParams.set("q", query);
	return { url: url.href, headers: isBrave && braveKey ? { "x-subscription-token": braveKey } : undefined };
}

export function listResults(body: unknown): string {
	const { data } = Answer.safeParse(body);
	if (!data) throw new Error("The search engine's answer is neither SearXNG's JSON nor Brave's.");
	const plain = (html: string | null | undefined) => shorten(oneLine(html?.replace(/<\/?\w+>/g, "") ?? ""), 300);
	const hits = (data.results ?? data.web?.results ?? []).slice(0, MOST_RESULTS);
	const lines = hits.map((hit) => `- [${plain(hit.title)}](${hit.url}) ${plain(hit.content ?? hit.description)}`);
	return lines.join("\n") || "No results.";
}

export async function search(engine: string, query: string): Promise<string> {
	const { url, headers } = searchRequest(engine, query, process.env.BRAVE_API_KEY);
	const { status, body } = await jsonRequest(url, { headers });
	if (status === 200) return listResults(body);
	const hint = status === 403 && engine !== "brave" ? " SearXNG needs json among its search.formats." : "";
	throw new Error(`The search engine answered ${status}.${hint}`);
}
