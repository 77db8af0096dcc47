import { join } from "node:path";
import { formatRange, numberLine, revisionTag, tagLine } from "../../shared/numbered.ts";
import { count, shorten } from "../../shared/text.ts";
import { type Declaration, FUNCTION_KINDS, TYPE_KINDS, VALUE_KINDS } from "../parse/declarations.ts";
import { grammarsNamed } from "../parse/languages.ts";
import type { Catalog, ProjectFile } from "./catalog.ts";
import { type NameQuery, parseNameQuery } from "./names.ts";
import type { Answer, SymbolSearch } from "./protocol.ts";
import { byPath, filesWithin } from "./scope.ts";

const MOST_MATCHES = 20;
/** Beside an exact match, looser ones are seldom worth their tokens. */
const MOST_BESIDE_EXACT = 5;
const BODY = { lines: 300, characters: 20_000 };
const MOST_OUTLINED = 300;

const KINDS = new Map([
	...[...TYPE_KINDS, ...FUNCTION_KINDS, "module", "macro", "property"].map((kind) => [kind, [kind]] as const),
	["function", FUNCTION_KINDS],
	["type", TYPE_KINDS],
	["constant", ["constant", "macro"]],
	["variable", VALUE_KINDS],
] as [string, string[]][]);
const SPELLINGS: Record<string, string> = { fn: "function", def: "function", trait: "interface", namespace: "module" };

function kindsNamed(typed: string): string[] {
	const kind = typed.trim().toLowerCase();
	const found = [...KINDS].find(([name]) => name === SPELLINGS[kind] || name.startsWith(kind));
	if (!found) throw new Error(`There is no kind "${typed}". Use one of: ${[...KINDS.keys()].join(", ")}.`);
	return found[1];
}

export interface Match extends Declaration {
	file: ProjectFile;
	tier: number;
}

export const formatMatch = (match: Match): string =>
	`${match.file.path}:${formatRange(match.start, match.end)} ${match.kind}${match.container && ` in ${match.container}`}: ${match.signature}`;

/** The declarations that match, best first. */
export async function findDeclarations(catalog: Catalog, files: ProjectFile[], query: NameQuery): Promise<Match[]> {
	await catalog.indexMatching(files, query.name, query.mayMatch);
	const matches: Match[] = [];
	for (const file of query.mayDeclare(files)) {
		if (file.content?.unparsed) await catalog.open(file);
		const { content } = file;
		if (!content) continue;
		for (const declaration of catalog.contents.declarations(content, (name) => query.tier(name) !== undefined)) {
			matches.push(Object.assign(declaration, { file, tier: query.tier(declaration.name) ?? 0 }));
		}
	}
	// What stands before the dot may also be a package or a module. If it is neither, it is likely a variable.
	const { container = "" } = query;
	const inside = container ? matches.filter((match) => match.container.toLowerCase() === container) : [];
	const near = container ? matches.filter(({ file }) => file.path.toLowerCase().split(/[/.]/).includes(container)) : [];
	const isMinor = ({ kind }: Match) => Number(kind === "prototype" || kind === "variable");
	return ([inside, near].find((some) => some.some(({ tier }) => tier < 3)) ?? matches).sort(
		(one, other) =>
			one.tier - other.tier ||
			one.file.standing - other.file.standing ||
			one.name.length - other.name.length ||
			isMinor(one) - isMinor(other) ||
			// An overload's or an interface's single line says less than the code.
			Number(one.start === one.end) - Number(other.start === other.end) ||
			byPath(one.file, other.file),
	);
}

async function bodyOf(catalog: Catalog, best: Match): Promise<Pick<Answer, "text" | "view">> {
	const opened = await catalog.open(best.file);
	// The file may have changed under the index a moment ago.
	const same = opened?.declarations().filter(({ name, kind }) => name === best.name && kind === best.kind);
	const now = same?.find(({ start }) => start === best.start) ?? same?.[0];
	if (!opened || !now) return { text: `${best.file.path} has just changed. Search again.` };
	const lines = opened.text.replace(/\r?\n$/, "").split(/\r?\n/);
	const rows: string[] = [];
	let room = BODY.characters;
	for (const line of lines.slice(now.start - 1, Math.min(now.end, now.start - 1 + BODY.lines))) {
		room -= line.length;
		if (room < 0) break;
		rows.push(numberLine(now.start + rows.length, line));
	}
	const [tag, next] = [revisionTag(opened.bytes), now.start + rows.length];
	const rest = next <= now.end ? [`[It ends at line ${now.end}. Read on with offset=${next}.]`] : [];
	return {
		text: [best.file.path, tagLine(tag), ...rows, ...rest].join("\n"),
		view: { path: join(catalog.root, best.file.path), tag, totalLines: lines.length, ranges: [[now.start, next - 1]] },
	};
}

export async function searchSymbols(catalog: Catalog, search: SymbolSearch): Promise<Answer> {
	const kinds = search.kind ? kindsNamed(search.kind) : undefined;
	const grammars: string[] | undefined = search.language ? grammarsNamed(search.language) : undefined;
	const all = await findDeclarations(catalog, filesWithin(catalog, search.within), parseNameQuery(search.query));
	const matches = all.filter(
		({ kind, file }) => kinds?.includes(kind) !== false && grammars?.includes(file.content?.grammar ?? "") !== false,
	);
	const [best] = matches;
	if (!best) {
		const hint = all.length > 0 ? `${all.length} would without kind and language.` : "code_search finds any text.";
		return { text: `No declaration matches "${shorten(search.query, 80)}". ${hint}`, summary: "no match" };
	}
	const exact = matches.filter(({ tier }) => tier < 2).length;
	const shown = matches.slice(0, Math.min(MOST_MATCHES, exact ? exact + MOST_BESIDE_EXACT : Infinity));
	// `var a = function b() {}` declares two names in one place.
	const isRepeat = (match: Match, index: number) =>
		shown
			.slice(0, index)
			.some(({ file, start, end }) => file === match.file && start === match.start && end === match.end);
	const rows = shown.filter((match, index) => !isRepeat(match, index)).map(formatMatch);
	if (matches.length > shown.length) rows.push(`[${matches.length - shown.length} more. Narrow with kind or path.]`);
	const body = search.body ? await bodyOf(catalog, best) : undefined;
	const others = matches.length > 1 ? ` and ${matches.length - 1} more` : "";
	return {
		text: [rows.join("\n"), body?.text ?? []].flat().join("\n\n"),
		summary: `${best.file.path}:${best.start}${others}`,
		view: body?.view,
	};
}

export async function outline(catalog: Catalog, within: string[]): Promise<Answer> {
	const [file, ...others] = filesWithin(catalog, within);
	if (!file || others.length > 0) throw new Error("An outline is of one file. Give its path, or add a query.");
	const opened = await catalog.open(file);
	if (!opened) throw new Error(`${file.path} is not indexed, as it is ${file.skipped}.`);
	const ends: number[] = [];
	const all = opened.declarations().map((declaration) => {
		while ((ends.at(-1) ?? Infinity) <= declaration.start) ends.pop();
		return { ...declaration, depth: ends.push(declaration.end) - 1 };
	});
	const outermost = all.filter(({ depth, kind }) => depth < 2 && !VALUE_KINDS.includes(kind));
	const shown = (all.length > MOST_OUTLINED && outermost.length > 0 ? outermost : all).slice(0, MOST_OUTLINED);
	const rows = shown
		.filter(({ start }, index) => start !== shown[index - 1]?.start)
		.map(({ start, end, depth, signature }) =>
			numberLine(start, `${" ".repeat(depth)}${signature}${end > start ? ` …${end}` : ""}`),
		);
	if (all.length > shown.length) rows.push(`[${all.length - shown.length} more. Add a query to find them.]`);
	const summary = count(all.length, "declaration");
	return { text: [`${file.path}: ${summary}`, ...rows].join("\n"), summary };
}
