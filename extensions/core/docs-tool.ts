import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Static } from "typebox";
import { count, shorten } from "../shared/text.ts";
import { type ToolResult, toolResult } from "../shared/tool-result.ts";
import { PACKAGE_ROOT } from "./roster.ts";
import type { DOCS_TOOL } from "./tools.ts";

const MOST_SECTIONS = 3;
const LONGEST_SECTION = 2500;

function readPages(): Map<string, string> {
	const docs = readdirSync(join(PACKAGE_ROOT, "docs")).filter((name) => name.endsWith(".md"));
	const paths = ["README.md", "CHANGELOG.md", ...docs.map((name) => join("docs", name))];
	return new Map(
		paths.map((path) => [basename(path, ".md").toLowerCase(), readFileSync(join(PACKAGE_ROOT, path), "utf8")]),
	);
}

/** A word counts for more the fewer sections have it, and double in a heading or the page's name. */
function search(pages: Map<string, string>, query: string): string[] {
	const sections = [...pages].flatMap(([page, text]) =>
		text.split(/^(?=## )/m).map((section) => ({ page, section, body: section.toLowerCase(), score: 0 })),
	);
	for (const word of new Set(
		query
			.toLowerCase()
			.slice(0, 500)
			.match(/[\p{L}\p{N}_]{2,}/gu),
	)) {
		const having = sections.filter(({ body }) => body.includes(word));
		for (const found of having) {
			const isNamed = `${found.page} ${found.body.split("\n", 1)}`.includes(word);
			found.score += Math.log(1 + sections.length / having.length) * (isNamed ? 2 : 1);
		}
	}
	return sections
		.filter(({ score }) => score > 0)
		.sort((one, other) => other.score - one.score)
		.slice(0, MOST_SECTIONS)
		.map(({ page, section }) => `[from page "${page}"]\n${shorten(section.trim(), LONGEST_SECTION)}`);
}

export function docsTool({ query, page }: Static<typeof DOCS_TOOL.parameters>): ToolResult {
	const pages = readPages();
	if (page) {
		const text = pages.get(basename(page.toLowerCase(), ".md"));
		if (text === undefined)
			throw new Error(`There is no page "${page}". Choose from: ${[...pages.keys()].join(", ")}.`);
		return toolResult(text);
	}
	if (!query) {
		const lines = [...pages].map(([name, text]) => `${name}: ${/^# (.*)/m.exec(text)?.[1] ?? ""}`);
		return toolResult(lines.join("\n"), count(lines.length, "page"));
	}
	const found = search(pages, query);
	const ending = found.length
		? "These are the best matches. Give a page to read it whole."
		: "Nothing matches. List the pages instead.";
	return toolResult([...found, ending].join("\n\n"), count(found.length, "section"));
}
