export const CHARS_PER_TOKEN = 4;

/** About `length` characters of a longer text: its start and its end, and how much is missing between them. */
export function keepEnds(text: string, length: number): string {
	const gap = `\n[… ${text.length - length} characters left out …]\n`;
	if (text.length <= length + gap.length) return text;
	const tail = Math.ceil(length / 4);
	const start = text.slice(0, length - tail).replace(/[\ud800-\udbff]$/, "");
	return start + gap + text.slice(-tail).replace(/^[\udc00-\udfff]/, "");
}

/** The last items whose lines fit in `length` characters, as lines, after a count of those that do not. */
export function newestLines<Item>(
	items: readonly Item[],
	length: number,
	line: (item: Item) => string = String,
): string[] {
	const lines: string[] = [];
	let room = length;
	for (const item of items.toReversed()) {
		const text = line(item);
		room -= text.length + 1;
		if (room < 0) break;
		lines.push(text);
	}
	if (lines.length < items.length) lines.push(`(${items.length - lines.length} earlier left out)`);
	return lines.reverse();
}

/** Keeps text that the user did not type from passing as theirs, or from closing the tag around it. */
export const defuse = (text: string): string =>
	text.replace(/<(?=\/?(?:user|picked|injected|agent|aside|notice|other-branch)[\s>])/gi, "&lt;");
