// A page's HTML as Markdown: its article where it has one, and otherwise all of it.
import { parentPort, workerData } from "node:worker_threads";
import { isProbablyReaderable, Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom";
import Turndown from "turndown";
// @ts-expect-error It has no types.
import { tables } from "turndown-plugin-gfm";

const MOST_OTHER_LINKS = 100;

/** @type {{ html: string, url: string }} */
const { html, url } = workerData;
// Unlike a browser, the parser does not supply the elements that HTML lets a page leave out.
const { document } = parseHTML(
	/<body[\s>]/i.test(html) && /<html[\s>]/i.test(html) ? html : `<html><body>${html}</body></html>`,
);
const title = document.querySelector("title")?.textContent?.trim() ?? "";
const hasScripts = document.querySelector("script") !== null;
const base = URL.parse(document.querySelector("base[href]")?.getAttribute("href") ?? "", url)?.href ?? url;
for (const element of document.querySelectorAll("script,style,noscript,template,svg,img,iframe,title,[hidden]")) {
	element.remove();
}

/** @type {Map<string, string>} */
const links = new Map();
for (const link of document.querySelectorAll("a[href]")) {
	const target = URL.parse(link.getAttribute("href") ?? "", base);
	const text = link.textContent?.replace(/\s+/g, " ").trim();
	if (text && target && /^https?:$/.test(target.protocol) && target.href.split("#")[0] !== url) {
		link.setAttribute("href", target.href);
		link.removeAttribute("title");
		links.set(target.href, text);
	} else link.removeAttribute("href");
}

// Only a `pre` that starts with `code` becomes a fenced block.
for (const block of document.querySelectorAll("pre")) {
	if (block.firstChild?.nodeName !== "CODE") block.innerHTML = `<code>${block.innerHTML}</code>`;
}

const whole = document.body.innerHTML;
const article = isProbablyReaderable(document) ? new Readability(document, { keepClasses: true }).parse() : null;
const turndown = new Turndown({ headingStyle: "atx", codeBlockStyle: "fenced", bulletListMarker: "-" })
	.use(tables)
	// The plugin would keep a table without headings as HTML.
	.addRule("table", { filter: "table", replacement: (content) => `\n\n${content.replace(/\n\n+/g, "\n")}\n\n` });
const text = turndown.turndown(article?.content ?? whole);
// Menus are no part of an article, but they are how a site's other pages are found.
const others = article ? [...links].filter(([href]) => !text.includes(href)).slice(0, MOST_OTHER_LINKS) : [];
const menu = others.map(([href, name]) => `- [${name}](${href})`).join("\n");
parentPort?.postMessage({ title, hasScripts, markdown: menu ? `${text}\n\nOther links:\n${menu}` : text });
