import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { projectRoot } from "../shared/paths.ts";

const LARGEST_FILE = 20 * 1024 * 1024;
const MOST_WORDS_IN_PATH = 4;
/** The line numbers, the marks that close the citation, and the quotation that may follow. The path stands before. */
const LINES = /(?<=[^\s:]):L?(\d+)(?:[-–]L?(\d+)|:\d+)?\b([`*)\]]*)(?=(?::? +`([^`\n]+)`)?)/g;
const HAS_FILE_SHAPE = /^[^:]*(\/[^/:]*[a-z]|\.[a-z]\w*)[^/:]*$/i;
const HOST = /^[\w.-]+\.(com|org|net|io|dev|local|internal)$/;

const squeezed = (text: string) => text.replace(/\s+/g, "");

/** What the path that ends `before` may be: it can hold spaces and brackets, and so can the prose before it. */
function candidates(before: string): string[] {
	const words = (
		before
			.slice(-400)
			.split(/[\n`"]/)
			.at(-1) ?? ""
	)
		.split(" ")
		.slice(-MOST_WORDS_IN_PATH);
	const spans = words.map((_, index) => words.slice(-index - 1).join(" "));
	return spans.flatMap((span) => [span.replace(/^[*([']+/, ""), span, span.replace(/^.*?[([]/, "")]);
}

function judge(lines: string[], first: number, last: number, quotation: string | undefined): string | undefined {
	if (first < 1 || last < first) return "not a range";
	if (last > lines.length) return `the file ends at line ${lines.length}`;
	// What follows may be the next citation, and a quotation may skip a part.
	const parts = quotation && !/:\d+(-\d+)?$/.test(quotation) ? quotation.split(/\.\.\.|…/).map(squeezed) : [];
	const holds = (text: string) => parts.every((part) => squeezed(text).includes(part));
	if (holds(lines.slice(first - 1, last).join(""))) return undefined;
	const elsewhere = lines.findIndex(holds);
	return elsewhere < 0 ? "these lines do not say that" : `that is at line ${elsewhere + 1}`;
}

/** Marks each `path:start-end` whose file, lines or quotation is not there. */
export async function checkCitations(report: string, cwd: string) {
	const files = new Map<string, string[] | undefined>();
	async function linesOf(name: string): Promise<string[] | undefined> {
		for (const path of [resolve(cwd, name), resolve(projectRoot(cwd), name)]) {
			if (!files.has(path)) {
				// A name that cannot be looked up or read is no file to cite.
				const stats = await stat(path).catch(() => undefined);
				const isFit = stats?.isFile() && stats.size > 0 && stats.size <= LARGEST_FILE;
				const text = isFit ? await readFile(path, "utf8").catch(() => undefined) : undefined;
				files.set(path, text?.replace(/\n$/, "").split("\n"));
			}
			if (files.get(path)) return files.get(path);
		}
		return undefined;
	}

	const checked = { text: "", total: 0, wrong: 0 };
	let copied = 0;
	for (const { 0: whole, 1: first, 2: last = first, 4: quotation, index } of report.matchAll(LINES)) {
		const names = candidates(report.slice(0, index));
		let lines: string[] | undefined;
		for (const name of names) lines ??= await linesOf(name);
		const [word = ""] = names;
		if (!lines && (!HAS_FILE_SHAPE.test(word) || HOST.test(word))) continue;
		const problem = lines ? judge(lines, Number(first), Number(last), quotation) : "no such file";
		checked.total++;
		if (!problem) continue;
		checked.wrong++;
		checked.text += `${report.slice(copied, index + whole.length)} [✗ ${problem}]`;
		copied = index + whole.length;
	}
	return { ...checked, text: checked.text + report.slice(copied) };
}
