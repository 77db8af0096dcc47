import { formatSize } from "@earendil-works/pi-coding-agent";
import { type PatchSection, patchSections } from "../../shared/file-changes.ts";
import { oneLine, shorten } from "../../shared/text.ts";

const MAX_PATCH_BYTES = 1024 * 1024;
const MAX_HUNKS = 1000;
const [BEGIN, END, END_OF_FILE] = ["*** Begin Patch", "*** End Patch", "*** End of File"];

export interface Hunk {
	/** The text of its `@@` lines: lines that stand above it, outermost first. */
	anchors: string[];
	rows: { sign: " " | "-" | "+"; text: string }[];
	atEnd: boolean;
}

export interface FilePatch extends PatchSection {
	hunks: Hunk[];
}

function parseHunks({ kind, path, body, bodyStart }: PatchSection): Hunk[] {
	const hunks: Hunk[] = [];
	const open = (fresh: boolean): Hunk => {
		const hunk = (!fresh && hunks.at(-1)) || { anchors: [], rows: [], atEnd: false };
		if (hunk !== hunks.at(-1)) hunks.push(hunk);
		return hunk;
	};
	// Empty lines before the next header only set it apart.
	for (const [index, line] of body.slice(0, body.findLastIndex(Boolean) + 1).entries()) {
		const fail = (expected: string) =>
			new Error(
				`${path}, line ${bodyStart + index + 1} of the patch: expected ${expected}, got "${shorten(oneLine(line), 80)}"`,
			);
		const last = hunks.at(-1);
		// Models drop the sign of an empty line.
		const sign = line[0] ?? (kind === "add" ? "+" : " ");
		if (kind === "delete") throw fail("the next *** header");
		if (kind === "add" && sign !== "+") throw fail('a line that starts with "+"');
		if (line.startsWith("@@")) {
			// Line numbers, as in a unified diff, are ignored.
			const anchor = line.replace(/^@@(?: -\d[\d,]* \+\d[\d,]* @@| @@$)? ?/, "");
			const { anchors } = open(Boolean(last?.rows.length));
			if (anchor.trim()) anchors.push(anchor);
		} else if (line.trimEnd() === END_OF_FILE && last?.rows.length) last.atEnd = true;
		else if (line === "" && kind === "change" && (!last || last.atEnd)) continue;
		else if (last?.atEnd) throw fail(`a header after "${END_OF_FILE}"`);
		else if (sign === " " || sign === "-" || sign === "+") open(false).rows.push({ sign, text: line.slice(1) });
		else throw fail('a line that starts with " ", "-", "+" or "@@"');
	}
	if (hunks.at(-1)?.rows.length === 0) throw new Error(`${path}, hunk ${hunks.length}: it has no lines`);
	return hunks;
}

export function parsePatch(patch: string): FilePatch[] {
	const size = Buffer.byteLength(patch);
	if (size > MAX_PATCH_BYTES) throw new Error(`it is ${formatSize(size)}, and the limit is 1 MiB. Split it`);
	const text = patch.trimEnd();
	if (!text.trimStart().startsWith(BEGIN)) throw new Error(`its first line must be "${BEGIN}"`);
	if (!text.endsWith(`\n${END}`)) throw new Error(`its last line must be "${END}"`);
	const content = text.slice(0, -END.length);
	const sections = patchSections(content);
	const [first] = sections;
	const opening = first && content.split("\n", first.bodyStart - (first.moveTo === undefined ? 1 : 2)).join("");
	if (opening?.trim() !== BEGIN) {
		throw new Error(`"${BEGIN}" must be followed by "*** Add File: ", "*** Update File: " or "*** Delete File: "`);
	}

	const files = sections.map((section) => {
		if (!section.path || section.moveTo === "") throw new Error(`line ${section.bodyStart} of the patch names no file`);
		const hunks = parseHunks(section);
		if (section.kind === "change" && !section.moveTo && !hunks.length) throw new Error(`${section.path} has no hunks`);
		return { ...section, hunks };
	});
	const hunkCount = files.reduce((total, { hunks }) => total + Math.max(1, hunks.length), 0);
	if (hunkCount > MAX_HUNKS) throw new Error(`it has ${hunkCount} hunks, and the limit is 1,000. Split it`);
	return files;
}
