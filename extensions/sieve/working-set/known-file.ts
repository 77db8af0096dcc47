import { revisionTag, type Splice } from "../../shared/numbered.ts";

/** A line, and the step at which the model last read, wrote or edited it. */
export interface Line {
	text: string;
	usedAt: number;
	/** Whether that use was an edit, which need not show the whole line. */
	edited?: boolean;
	/** The number of lines in that use. */
	among: number;
	/** The step of the last edit at or near it. */
	editedNearAt?: number;
	/** Whether only a shell command has shown it. `edit` does not take such a line by number. */
	printed?: boolean;
}

/** Lines by position, with holes where the transcript does not show the file. */
export type Lines = (Line | undefined)[];

export const splitLines = (text: string): string[] => text.replace(/^\ufeff/, "").split(/\r?\n/);

const NEAR_LINES = 15;

const edited = (texts: string[], usedAt: number): Line[] =>
	texts.map((text) => ({ text, usedAt, edited: true, among: texts.length, editedNearAt: usedAt }));

/** Blank lines and lone brackets are found all over a file. */
const distinctive = (texts: string[]) => new Set(texts.map((text) => text.trim()).filter((text) => text.length > 3));

/** The index of the line on which a text starts, given as its lines. It may start and end within a line. */
function locate(lines: Lines, wanted: string[]): number {
	const last = wanted.length - 1;
	return lines.findIndex((_, start) =>
		wanted.every((part, offset) => {
			const text = lines[start + offset]?.text;
			if (last === 0) return text?.includes(part);
			return offset === 0 ? text?.endsWith(part) : offset === last ? text?.startsWith(part) : text === part;
		}),
	);
}

function splice(lines: Lines, index: number, removed: number, texts: string[], step: number): Lines {
	for (const line of lines.slice(Math.max(0, index - NEAR_LINES), index + removed + NEAR_LINES)) {
		if (line) line.editedNearAt = step;
	}
	const above = lines.slice(0, index);
	above.length = index;
	return above.concat(edited(texts, step), lines.slice(index + removed));
}

function erase(blocks: Lines[], matches: (text: string) => boolean): void {
	for (const block of blocks) {
		block.forEach((line, index) => {
			if (line && matches(line.text)) block[index] = undefined;
		});
	}
}

/** What the transcript has shown of one file, followed through every edit since. */
export class KnownFile {
	lines: Lines = [];
	/** Text whose position is unknown, such as what an edit wrote in a part of the file that was never read. */
	loose: Lines[] = [];
	/** Whether such an edit may have moved the known lines. */
	shifted = false;
	/** The tag of the file's bytes when a tool last touched it. A replay has none. */
	fingerprint?: string;
	/** The steps at which it was read, and those at which it was written or edited. */
	readonly reads = new Set<number>();
	readonly edits = new Set<number>();

	/** Takes the tag that the file had when a tool saw it. Under another tag, what was known no longer holds. */
	seenAs(fingerprint: string | undefined): void {
		if (fingerprint !== this.fingerprint) this.forget();
		this.fingerprint = fingerprint;
	}

	forget(): void {
		this.lines = [];
		this.loose = [];
		this.shifted = false;
	}

	/** Whether the file on disk still has its fingerprint. If so, any line that it does not have is dropped. */
	confirm(bytes: Buffer | undefined): boolean {
		if (!bytes || revisionTag(bytes) !== this.fingerprint) return false;
		// Pi's own edit takes no fingerprint beforehand, so a change just before one shows only in the lines.
		const actual = splitLines(bytes.toString());
		const confirmed = this.lines.map((line, index) => (line?.text === actual[index] ? line : undefined));
		this.forget();
		this.lines = confirmed;
		return true;
	}

	/** Takes lines that were read, by number. If they contradict what was known, the file has changed unseen. */
	show(numbered: Map<number, string>, step: number, byShell = false): void {
		if (this.shifted) [this.loose, this.lines, this.shifted] = [[...this.loose, this.lines], [], false];
		if ([...numbered].some(([number, text]) => (this.lines[number - 1]?.text ?? text) !== text)) this.forget();
		const texts = distinctive(this.loose.length ? [...numbered.values()] : []);
		erase(this.loose, (text) => texts.has(text.trim()));
		for (const [number, text] of numbered) {
			const known = this.lines[number - 1];
			const printed = byShell && (!known || known.printed);
			this.lines[number - 1] = { text, usedAt: step, among: numbered.size, editedNearAt: known?.editedNearAt, printed };
		}
		this.reads.add(step);
	}

	/** Takes lines that were read, but not where they stand. They replace any copy of them. */
	showLoose(texts: string[], step: number): void {
		const shown = distinctive(texts);
		erase([this.lines, ...this.loose], (text) => shown.has(text.trim()));
		this.loose.push(texts.map((text) => ({ text, usedAt: step, among: texts.length })));
		this.reads.add(step);
	}

	write(text: string, step: number): void {
		this.forget();
		this.lines = splitLines(text).map((line, _index, { length }) => ({ text: line, usedAt: step, among: length }));
		this.edits.add(step);
	}

	applySplices(splices: Splice[], step: number): void {
		for (const { start, removed, lines } of splices.toReversed()) {
			this.lines = splice(this.lines, start - 1, removed, lines, step);
		}
		this.edits.add(step);
	}

	/** Follows one replacement of Pi's own `edit`. */
	replace(oldText: string, newText: string, step: number): void {
		const [before, after] = [splitLines(oldText), splitLines(newText)];
		const blocks = [this.lines, ...this.loose];
		const replaced = blocks.some((block, place) => {
			const index = locate(block, before);
			if (index < 0) return false;
			const whole = block.slice(index, index + before.length).map((line) => line?.text);
			const result = whole.join("\n").replace(before.join("\n"), () => after.join("\n"));
			blocks[place] = splice(block, index, before.length, result.split("\n"), step);
			return true;
		});
		if (!replaced) {
			// It may still overlap the edge of what is known, or match it only loosely, as Pi allows.
			const gone = [...distinctive(before)];
			erase(blocks, (text) => gone.some((part) => text.includes(part)));
			blocks.push(edited(after, step));
		}
		const [lines = [], ...loose] = blocks;
		this.shifted ||= lines === this.lines && before.length !== after.length && lines.length > 0;
		this.lines = lines;
		this.loose = loose;
		this.edits.add(step);
	}
}
