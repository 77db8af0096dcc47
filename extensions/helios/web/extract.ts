// A page's HTML as Markdown: its article where it has one, and otherwise all of it. It runs in a thread.
import { isProbablyReaderable, Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom";
import Turndown from "turndown";
// @ts-expect-error It has no types.
import { tables } from "turndown-plugin-gfm";

export interface Extract {
	title: string;
	markdown: string;
	hasScripts?: boolean;
}

type Document = ReturnType<typeof parseHTML>["document"];

const MOST_OTHER_LINKS = 100;
const UNREAD = "script,style,noscript,template,svg,img,iframe,title,[hidden]";

const turndown = new Turndown({ headingStyle: "atx", codeBlockStyle: "fenced", bulletListMarker: "-" })
	.use(tables)
	// The plugin would keep a table without headings as HTML.
	.addRule("table", { filter: "table", replacement: (content) => `\n\n${content.replace(/\n\n+/g, "\n")}\n\n` });

/** Unlike a browser, the parser does not supply the elements that HTML lets a page leave out. */
const parse = (html: string): Document =>
	parseHTML(/<body[\s>]/i.test(html) && /<html[\s>]/i.test(html) ? html : `<html><body>${html}</body></html>`).document;

/** Makes links to other pages absolute, and the rest plain text. Returns the former's names, by address. */
function resolveLinks(document: Document, url: string): Map<string, string> {
	const base = URL.parse(document.querySelector("base[href]")?.getAttribute("href") ?? "", url)?.href ?? url;
	const links = new Map<string, string>();
	for (const link of document.querySelectorAll("a[href]")) {
		const target = URL.parse(link.getAttribute("href") ?? "", base);
		const text = link.textContent?.replace(/\s+/g, " ").trim();
		if (text && target && /^https?:$/.test(target.protocol) && target.href.split("#")[0] !== url) {
			link.setAttribute("href", target.href);
			link.removeAttribute("title");
			links.set(target.href, text);
		} else link.removeAttribute("href");
	}
	return links;
}

function extract(html: string, url: string): Extract {
	const document = parse(html);
	const title = document.querySelector("title")?.textContent?.trim() ?? "";
	const hasScripts = document.querySelector("script") !== null;
	for (const element of document.querySelectorAll(UNREAD)) element.remove();
	const links = resolveLinks(document, url);
	// Only a `pre` that starts with `code` becomes a fenced block.
	for (const block of document.querySelectorAll("pre")) {
		if (block.firstChild?.nodeName !== "CODE") block.innerHTML = `<code>${block.innerHTML}</code>`;
	}

	const whole = document.body.innerHTML;
	const article = isProbablyReaderable(document) ? new Readability(document, { keepClasses: true }).parse() : null;
	const text = turndown.turndown(article?.content ?? whole);
	// Menus are no part of an article, but they are how a site's other pages are found.
	const others = article ? [...links].filter(([href]) => !text.includes(href)).slice(0, MOST_OTHER_LINKS) : [];
	const menu = others.map(([href, name]) => `- [${name}](${href})`).join("\n");
	return { title, hasScripts, markdown: menu ? `${text}\n\nOther links:\n${menu}` : text };
}

export const serve = () => ({ extract });
