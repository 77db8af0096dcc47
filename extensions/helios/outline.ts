// A page or a screen as lines of text: paged, searched and compared.
import { diffArrays } from "diff";
import { count, shorten } from "../shared/text.ts";

const PAGE_CHARACTERS = 8000;
const MOST_FOUND = 20;
const AROUND_MATCH = 150;
const MOST_EDITS = 300;

/** Cuts after a line where it can, and otherwise after a word. */
function paginate(text: string, size: number): string[] {
	const pages: string[] = [];
	let start = 0;
	while (text.length - start > size) {
		const room = text.slice(start, start + size).replace(/[\ud800-\udbff]$/, "");
		const cut = ["\n", " "].map((gap) => room.lastIndexOf(gap) + 1).find((at) => at > size / 2) ?? room.length;
		pages.push(room.slice(0, cut));
		start += cut;
	}
	return [...pages, text.slice(start)];
}

export function pageOf(text: string, page = 1, size = PAGE_CHARACTERS): string {
	const pages = paginate(text, size);
	const shown = pages[page - 1];
	if (shown === undefined) throw new Error(`There is no page ${page}: it has ${count(pages.length, "page")}.`);
	if (pages.length === 1) return shown || "(empty)";
	return `${shown}\n[Page ${page} of ${pages.length}.${page < pages.length ? ` For more, ask for page ${page + 1}.` : ""}]`;
}

/** The lines that hold `wanted`, in any letter case. `enrich` may add to each. */
export function findLines(lines: string[], wanted: string, enrich = (line: string, _index: number) => line): string {
	const needle = wanted.trim().replace(/\s+/g, " ").toLowerCase();
	const found = lines.flatMap((line, index) => (line.toLowerCase().includes(needle) ? index : []));
	const shown = found.slice(0, MOST_FOUND).map((index) => {
		const line = lines[index]?.trim() ?? "";
		const from = Math.max(0, line.toLowerCase().indexOf(needle) - AROUND_MATCH);
		return enrich((from ? "…" : "") + shorten(line.slice(from), needle.length + 2 * AROUND_MATCH), index);
	});
	if (found.length > MOST_FOUND) shown.push(`[${found.length - MOST_FOUND} more. Use a longer text.]`);
	return shown.join("\n") || `Nothing has "${wanted}".`;
}

/** What changed or, where that would be no shorter, the first page of what there is now. */
export function changes(before: string[] | undefined, now: string[]): string {
	const whole = pageOf(now.join("\n"));
	const parts = before && diffArrays(before, now, { maxEditLength: MOST_EDITS });
	if (!parts) return whole;
	const text = parts
		.filter(({ added, removed }) => added || removed)
		.flatMap(({ added, value }) => value.map((line) => (added ? `+ ${line.trim()}` : `− ${shorten(line.trim(), 80)}`)))
		.join("\n");
	if (!text) return "Nothing changed.";
	return text.length < whole.length ? `Changed:\n${text}` : whole;
}

/** Short names for elements. A number is never given twice, so an old reference cannot come to mean another element. */
export class References {
	readonly #next: () => number;
	#names = new Map<string, string>();
	#earlier = new Map<string, string>();

	constructor(next: () => number) {
		this.#next = next;
	}

	/** Starts a snapshot. Only the elements that it names again keep their references. */
	renew(): void {
		this.#earlier = this.#names;
		this.#names = new Map();
	}

	name(key: string): string {
		const name = this.#names.get(key) ?? this.#earlier.get(key) ?? `e${this.#next()}`;
		this.#names.set(key, name);
		return name;
	}

	/** Keeps the reference of an element that is still there, if it has one. */
	keep(key: string): void {
		if (this.#earlier.has(key)) this.name(key);
	}

	keyOf(reference: string): string | undefined {
		const name = reference.replace(/^\W*(ref=)?e?(\d+)\W*$/, "e$2");
		return [...this.#names].find(([, known]) => known === name)?.[0];
	}
}

export const staleError = (reference: string): Error =>
	new Error(`${reference} is stale or unknown, so nothing was done. Take a snapshot, and use a reference from it.`);
