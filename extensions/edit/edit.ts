import type { AgentToolResult, EditToolDetails } from "@earendil-works/pi-coding-agent";
import type { Session } from "../shared/branch.ts";
import { resolveExistingPath } from "../shared/file-changes.ts";
import {
	type EditInput,
	type FileDetails,
	formatRange,
	revisionTag,
	type Splice,
	tagLine,
} from "../shared/numbered.ts";
import { pause } from "../shared/pacer.ts";
import { byPosition, refuseOverlap, spliceByLines } from "./by-lines.ts";
import { spliceByText } from "./by-text.ts";
import { causeOf, commit, withFilesQueued } from "./commit.ts";
import { displayDiff, unifiedDiff } from "./diff.ts";
import { encodingNote } from "./foreign-bytes.ts";
import { isNestedCall } from "./shown.ts";
import { applySplices, narrow } from "./splice.ts";
import { readTarget, TextFile } from "./text-file.ts";
import { excerpt, Mismatch } from "./view.ts";

const MAX_EDITS = 1000;
const MAX_PLACES_LISTED = 20;

type Result = AgentToolResult<FileDetails & Partial<EditToolDetails>>;

/** Works out an edit and writes nothing. `asked` are the places as the model gave them, `splices` what differs. */
export async function planEdit(file: TextFile, { tag, edits }: EditInput, session?: Session) {
	if (!edits.length || edits.length > MAX_EDITS)
		throw new Error(`edits must have 1 to 1,000 entries, not ${edits.length}`);
	const replacements = edits.flatMap(({ oldText, newText }) => (oldText ? { oldText, newText } : []));
	const numberedEdits = edits.filter(({ oldText }) => !oldText);
	if (numberedEdits.some(({ oldText, start, after }) => oldText === "" && start === undefined && after === undefined)) {
		throw new Error("oldText must not be empty");
	}
	const byLines = await spliceByLines(file, numberedEdits, tag && (/[\da-f]{8}/.exec(tag)?.[0] ?? tag), session);
	const byText = await spliceByText(file, replacements);
	const asked = [...byLines, ...byText.splices].sort(byPosition);
	refuseOverlap(asked);
	const splices = asked.flatMap((splice) =>
		byLines.includes(splice) ? narrow(splice.start, file.lines(splice.start, splice.removed), splice.lines) : splice,
	);
	const bytes = applySplices(file, splices, byText.lacksFinalNewline);
	if (bytes.equals(file.bytes)) throw new Error("the new text is the same as the old");
	return { asked, splices, bytes };
}

/** Tells the model how to count from here on, so that it need not read the file again. */
function newNumbers(splices: Splice[]): string {
	let shift = 0;
	const places = splices.slice(0, MAX_PLACES_LISTED).map(({ start, removed, lines }) => {
		const first = start + shift;
		const place = lines.length ? `wrote ${formatRange(first, first + lines.length - 1)}` : `deleted above ${first}`;
		shift += lines.length - removed;
		return lines.length === removed ? place : `${place}, old line ${start + removed} is now ${start + removed + shift}`;
	});
	return places.join("; ") + (splices.length > MAX_PLACES_LISTED ? "; read again for later lines" : "");
}

function showCurrentLines(
	refusal: string,
	path: string,
	file: TextFile,
	{ wanted }: Mismatch,
	numbered: boolean,
): Result {
	const { text, ranges, cutAt } = excerpt(file, wanted);
	const parts = [
		`${refusal} Nothing was changed. ${numbered ? "Retry with these current lines and their tag" : "The nearest lines"}:`,
		numbered && tagLine(file.tag),
		text,
		cutAt && `[Read from offset=${cutAt} for the rest.]`,
	];
	return {
		content: [{ type: "text", text: parts.filter(Boolean).join("\n") }],
		details: { view: { path, tag: file.tag, totalLines: file.lineCount, ranges: numbered ? ranges : [] } },
		isError: true,
	};
}

export function edit(
	input: EditInput,
	ctx: { cwd: string; sessionManager: Session },
	{ id, numbered, signal }: { id: string; numbered: boolean; signal?: AbortSignal },
): Promise<Result> {
	const path = resolveExistingPath(input.path, ctx.cwd);
	return withFilesQueued([path], async () => {
		let file: TextFile | undefined;
		try {
			file = await TextFile.from(await readTarget(path));
			const { asked, splices, bytes } = await planEdit(file, input, isNestedCall(id) ? undefined : ctx.sessionManager);
			await pause();
			const after = revisionTag(bytes);
			const numbers = numbered ? ` ${tagLine(after)}: ${newNumbers(asked)}` : "";
			const result: Result = {
				content: [{ type: "text", text: `Edited ${input.path}${numbers}.${encodingNote(file, splices)}` }],
				details: {
					diff: displayDiff(file, splices),
					patch: unifiedDiff(input.path, file, splices, !/[\r\n]/.test(bytes.toString("latin1", bytes.length - 1))),
					firstChangedLine: splices[0]?.start,
					revisions: [{ path, before: file.tag, after, splices }],
				},
			};
			await commit([{ kind: "write", path, before: file.bytes, after: bytes }], signal);
			return result;
		} catch (error) {
			const refusal = `Cannot edit ${input.path}: ${causeOf(error)}.`;
			if (file && error instanceof Mismatch) return showCurrentLines(refusal, path, file, error, numbered);
			throw new Error(refusal, { cause: error });
		}
	});
}
