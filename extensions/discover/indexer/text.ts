// The full-text table says which files to read. Lines come from the files themselves, so they are never out of date.
import { numberLine } from "../../shared/numbered.ts";
import { count, shorten } from "../../shared/text.ts";
import type { Declaration } from "../parse/declarations.ts";
import type { Catalog, OpenFile, ProjectFile } from "./catalog.ts";
import type { Answer, Search } from "./protocol.ts";
import { byPath, filesWithin } from "./scope.ts";
import { escapePattern, matchPrefix, matchWord, partsOf, wordPattern, wordsIn } from "./words.ts";

const MOST_FILES = 10;
const MOST_LINES = 30;
const LONGEST_LINE = 160;
const MOST_TERMS = 16;
/** A query of common words has every file for a candidate. */
const MOST_READ = 32 * 1024 * 1024;

interface Term {
	pattern: RegExp;
	/** The stored contents that have it. Without this, any may. */
	rows?: Set<number>;
	/** Rare terms count for more. */
	weight: number;
}

interface Line {
	number: number;
	text: string;
	/** Where the first term is. */
	column: number;
	score: number;
}

interface Hit {
	file: ProjectFile;
	opened: OpenFile;
	/** Best first. */
	lines: Line[];
	score: number;
}

export const enclosing = (declarations: Declaration[], line: number): Declaration | undefined =>
	declarations.findLast(({ start, end }) => start <= line && line <= end);

export const fullName = ({ container, name }: Declaration): string => (container ? `${container}.${name}` : name);

/** A line's score is the share of the terms' weight that it has, and up to 1 more for having the query as typed. */
function matchingLines(text: string, query: string, terms: Term[]): Line[] {
	const anyTerm = new RegExp(terms.map(({ pattern }) => pattern.source).join("|"), "gi");
	const asWord = new RegExp(`(?<!\\w)${escapePattern(query)}(?!\\w)`);
	const total = terms.reduce((sum, { weight }) => sum + weight, 0);
	const lines: Line[] = [];
	let [number, start] = [1, 0];
	for (let match = anyTerm.exec(text); match; match = anyTerm.exec(text)) {
		let end = text.indexOf("\n", start);
		for (; end >= 0 && end < match.index; end = text.indexOf("\n", start)) [number, start] = [number + 1, end + 1];
		anyTerm.lastIndex = end < 0 ? text.length : end + 1;
		const line = text.slice(start, anyTerm.lastIndex);
		const share = terms.reduce((sum, { pattern, weight }) => sum + (pattern.test(line) ? weight : 0), 0) / total;
		const bonus = asWord.test(line) ? 1 : line.toLowerCase().includes(query.toLowerCase()) ? 0.5 : 0;
		lines.push({ number, text: line, column: match.index - start, score: share + bonus });
	}
	return lines.sort((one, other) => other.score - one.score);
}

/** Reads the most promising files first, and stops when no later one could rank higher. */
async function findHits(catalog: Catalog, files: ProjectFile[], query: string, terms: Term[], needsAll: boolean) {
	const total = terms.reduce((sum, { weight }) => sum + weight, 0);
	const declared = new RegExp(`^(${terms.map(({ pattern }) => pattern.source).join("|")})$`, "im");
	const candidates = files.flatMap((file) => {
		const { content } = file;
		const has = ({ rows }: Term) => content && rows?.has(content.row) !== false;
		if (!content || !(needsAll ? terms.every(has) : terms.some(has))) return [];
		const share = terms.reduce((sum, term) => sum + (has(term) ? term.weight : 0), 0) / total;
		const isAbout = terms.some(({ pattern }) => pattern.test(file.path));
		const promise = share + (declared.test(content.names) ? 0.2 : 0) + (isAbout ? 0.05 : 0) - 0.15 * file.standing;
		return { file, promise };
	});
	candidates.sort((one, other) => other.promise - one.promise || byPath(one.file, other.file));
	const hits: Hit[] = [];
	let [read, perfect, unread] = [0, 0, candidates.length];
	for (const { file, promise } of candidates) {
		if (perfect >= MOST_FILES || read > MOST_READ) break;
		unread--;
		const opened = await catalog.open(file);
		const lines = opened ? matchingLines(opened.text, query, terms) : [];
		read += opened?.bytes.length ?? 0;
		if (opened && lines[0]) hits.push({ file, opened, lines, score: lines[0].score + promise });
		if ((lines[0]?.score ?? 0) >= (needsAll ? 2 : 1)) perfect++;
	}
	return { hits: hits.sort((one, other) => other.score - one.score), unread };
}

/** A long line is cut around its match. */
export function excerpt(line: string, column: number): string {
	const from = line.trim().length > LONGEST_LINE ? Math.max(0, column - LONGEST_LINE / 4) : 0;
	return (from > 0 ? "…" : "") + shorten(line.slice(from).trim().toWellFormed(), LONGEST_LINE);
}

function formatHit({ file, opened, lines }: Hit, room: number): string[] {
	const declarations = opened.declarations();
	const isDeclaration = ({ number }: Line) => Number(declarations.some(({ start }) => start === number));
	// Where some lines have all of the query, those with only a word of it are noise.
	const good = lines.filter(({ score }) => score >= Math.min(1, lines[0]?.score ?? 0));
	const shown = good
		.slice(0, 200)
		.sort((one, other) => other.score - one.score || isDeclaration(other) - isDeclaration(one))
		.slice(0, room)
		.sort((one, other) => one.number - other.number);
	const rows = [good.length > shown.length ? `${file.path} (${shown.length} of ${good.length} lines)` : file.path];
	let previous: Declaration | undefined;
	for (const { number, text, column } of shown) {
		const around = enclosing(declarations, number);
		if (around !== previous)
			rows.push(around ? ` in ${fullName(around)} ${around.start}-${around.end}` : " at top level");
		previous = around;
		rows.push(numberLine(number, excerpt(text, column)));
	}
	return rows;
}

async function termsOf(catalog: Catalog, files: ProjectFile[], wanted: [string, string?][], needsAll: boolean) {
	const patterns = wanted.map(([source]) => new RegExp(source, "i"));
	const mayMatch = (text: string) => patterns[needsAll ? "every" : "some"]((pattern) => pattern.test(text));
	await catalog.indexMatching(files, wanted.map(([source]) => source).join(), mayMatch);
	return wanted.map(([source, match]): Term => {
		const rows = match ? catalog.contents.matching(match) : undefined;
		const holders = rows && wanted.length > 1 ? files.filter(({ content }) => content && rows.has(content.row)) : [];
		return { pattern: new RegExp(source, "i"), rows, weight: Math.log(2 + files.length / (1 + holders.length)) };
	});
}

export async function searchText(catalog: Catalog, search: Search): Promise<Answer> {
	const files = filesWithin(catalog, search.within);
	const query = search.query.trim();
	const words = wordsIn(query)
		.map(partsOf)
		.filter((parts) => parts.length > 0)
		.slice(0, MOST_TERMS);
	const find = async (wanted: [string, string?][], needsAll: boolean) =>
		findHits(catalog, files, query, await termsOf(catalog, files, wanted, needsAll), needsAll);

	const whole = words.map((parts): [string, string] => [wordPattern(parts), matchWord(parts)]);
	let { hits, unread } = await find(whole.length > 0 ? whole : [[escapePattern(query.replace(/\s*\n.*/s, ""))]], true);
	const isLoose = hits.length === 0 && words.length > 0;
	if (isLoose) {
		const parts = [...new Set(words.flat())].slice(0, MOST_TERMS);
		const loose = parts.map((part): [string, string] => [
			part,
			part.length > 2 ? matchPrefix(part) : matchWord([part]),
		]);
		({ hits, unread } = await find(loose, false));
	}
	if (hits.length === 0) {
		const text = unread > 0 ? `No match yet, with ${count(unread, "file")} unread. Narrow with path.` : "No match.";
		return { text, summary: "no match" };
	}
	const hasAll = ({ lines }: Hit) => (lines[0]?.score ?? 0) >= 1;
	const best = hits.some(hasAll) ? hits.filter(hasAll) : hits;
	const shown = best.slice(0, isLoose ? MOST_FILES / 2 : MOST_FILES);
	const rows = shown.flatMap((hit) => formatHit(hit, isLoose ? 2 : Math.floor(MOST_LINES / shown.length)));
	const left = hits.length - shown.length + unread;
	if (isLoose) rows.unshift("No file has those exact words. The closest:");
	else if (left > 0) rows.push(`[Its words are in ${count(left, "more file")}. Narrow with path.]`);
	return { text: rows.join("\n"), summary: isLoose ? "no exact match" : count(shown.length + left, "file") };
}
