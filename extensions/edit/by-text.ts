import { once } from "../shared/capability.ts";
import type { LineRange, Splice } from "../shared/numbered.ts";
import { pacer } from "../shared/pacer.ts";
import { nearestLines, plainPunctuation } from "./locate.ts";
import { narrow } from "./splice.ts";
import type { TextFile } from "./text-file.ts";
import { Mismatch } from "./view.ts";

const MAX_DUPLICATES_SHOWN = 5;
const LINES_PER_MARK = 1000;

export interface Replacement {
	oldText: string;
	newText: string;
}

interface Position {
	line: number;
	column: number;
}

interface Match extends Replacement {
	from: Position;
	to: Position;
}

/** Without typography and spaces at the ends of lines. What remains keeps its line and column. */
const tolerant = (text: string) => plainPunctuation(text).replace(/(?<![ \t])[ \t]+\n/g, "\n");

/** A text, and the line and column of any offset in it. Counting lines leaves marks to count on from. */
function searchable(text: string) {
	const marks: { line: number; start: number }[] = [];
	function positionAt(offset: number): Position {
		let { line, start } = marks.findLast((mark) => mark.start <= offset) ?? { line: 1, start: 0 };
		for (let feed = text.indexOf("\n", start); feed !== -1 && feed < offset; feed = text.indexOf("\n", start)) {
			start = feed + 1;
			if (++line % LINES_PER_MARK === 0) marks.push({ line, start });
		}
		return { line, column: offset - start };
	}
	return { text, positionAt };
}

function findOnce(
	{ text, positionAt }: ReturnType<typeof searchable>,
	sought: string,
	name: string,
): Pick<Match, "from" | "to"> | undefined {
	const offsets: number[] = [];
	for (
		let at = text.indexOf(sought);
		at !== -1 && offsets.length < MAX_DUPLICATES_SHOWN;
		at = text.indexOf(sought, at + 1)
	) {
		offsets.push(at);
	}
	const places = offsets.map((at) => ({ from: positionAt(at), to: positionAt(at + sought.length) }));
	if (places.length < 2) return places[0];
	const ranges = places.map(({ from, to }): LineRange => [from.line - 1, to.line + 1]);
	throw new Mismatch(`${name} occurs more than once. Make it unique`, ranges);
}

/** The splices for matches that share lines. They compare what was typed, so a line kept in both stays as it is. */
function spliceRun(file: TextFile, run: Match[], first: number, last: number) {
	const between = (from: Position, to: Position) => {
		const lines = file.lines(from.line, to.line - from.line + 1);
		const text = lines.map((line, index) => (file.ending(from.line + index) ? `${line}\n` : line));
		return text
			.with(-1, text.at(-1)?.slice(0, to.column) ?? "")
			.join("")
			.slice(from.column);
	};
	let [before, after] = ["", ""];
	let position = { line: first, column: 0 };
	for (const { from, to, oldText, newText } of run) {
		if (from.line < position.line || (from.line === position.line && from.column < position.column)) {
			throw new Error(`two edits overlap at line ${from.line}. Merge them`);
		}
		const kept = between(position, from);
		before += kept + oldText;
		after += kept + newText;
		position = to;
	}
	const rest = between(position, { line: last, column: Infinity });
	const withEndings = (text: string) => (text + rest).match(/[^\n]*\n|[^\n]+/g) ?? [];
	const splices = narrow(first, withEndings(before), withEndings(after));
	return {
		splices: splices.map((splice) => ({ ...splice, lines: splice.lines.map((line) => line.replace(/\n$/, "")) })),
		lacksFinalNewline: file.ending(last) ? undefined : /[^\n]/.test((after + rest).slice(-1)),
	};
}

/** The splices for Pi's form of edit: exact text first, then with its tolerance for line-end spaces and typography. */
export async function spliceByText(
	file: TextFile,
	replacements: Replacement[],
): Promise<{ splices: Splice[]; lacksFinalNewline?: boolean }> {
	const exactText = once(() => searchable(file.text()));
	const tolerantText = once(() => searchable(tolerant(exactText().text)));
	const matches: Match[] = [];
	const pace = pacer();
	for (const [index, replacement] of replacements.entries()) {
		const oldText = file.withLineFeeds(replacement.oldText);
		const name = replacements.length > 1 ? `oldText number ${index + 1}` : "oldText";
		const exact = exactText();
		await pace();
		const place = findOnce(exact, oldText, name) ?? findOnce(tolerantText(), tolerant(oldText), name);
		if (!place) throw new Mismatch(`${name} was not found`, [await nearestLines(file, oldText.split("\n"))]);
		matches.push({ ...place, oldText, newText: file.withLineFeeds(replacement.newText) });
		await pace();
	}

	const runs: { matches: Match[]; first: number; last: number }[] = [];
	for (const match of matches.sort(
		({ from: one }, { from: other }) => one.line - other.line || one.column - other.column,
	)) {
		const run = runs.at(-1);
		if (run && match.from.line <= run.last) {
			run.matches.push(match);
			run.last = match.to.line;
		} else runs.push({ matches: [match], first: match.from.line, last: match.to.line });
	}
	const results = runs.map((run) => spliceRun(file, run.matches, run.first, run.last));
	return { splices: results.flatMap(({ splices }) => splices), lacksFinalNewline: results.at(-1)?.lacksFinalNewline };
}
