import { readFile, stat } from "node:fs/promises";
import {
	type createReadToolDefinition,
	detectSupportedImageMimeTypeFromFile,
	type ReadToolDetails,
} from "@earendil-works/pi-coding-agent";
import { resolveExistingPath } from "../shared/file-changes.ts";
import { type FileDetails, tagLine } from "../shared/numbered.ts";
import { count } from "../shared/text.ts";
import { isNestedCall } from "./shown.ts";
import { MAX_FILE_BYTES, TextFile, whyNotText } from "./text-file.ts";
import { excerpt } from "./view.ts";

type BuiltIn = ReturnType<typeof createReadToolDefinition>;
type Result = Awaited<ReturnType<BuiltIn["execute"]>> & { details: (ReadToolDetails & FileDetails) | undefined };

/** The file, if `edit` could change it. Empty files include those of /proc, which may never end. */
async function openEditable(path: string): Promise<TextFile | undefined> {
	// Pi's read reports a path that cannot be opened.
	const stats = await stat(path).catch(() => undefined);
	if (!stats?.isFile() || stats.size === 0 || stats.size > MAX_FILE_BYTES) return undefined;
	if (await detectSupportedImageMimeTypeFromFile(path)) return undefined;
	const bytes = await readFile(path);
	return whyNotText(bytes) ? undefined : TextFile.from(bytes);
}

/** Numbers the lines of a text file. Everything else, and every call from a script, is left to Pi's own read. */
export async function read(
	builtIn: BuiltIn,
	numbered: boolean,
	...call: Parameters<BuiltIn["execute"]>
): Promise<Result> {
	const [id, { path: typed, offset, limit }, , , ctx] = call;
	const path = resolveExistingPath(typed, ctx.cwd);
	const file = isNestedCall(id) ? undefined : await openEditable(path);
	if (!file?.lineCount) return builtIn.execute(...call);
	const { tag, lineCount: totalLines } = file;
	if (!numbered) {
		const result = await builtIn.execute(...call);
		return { ...result, details: { ...result.details, view: { path, tag, totalLines, ranges: [] } } };
	}

	const first = Math.max(1, Math.floor(offset ?? 1));
	if (first > totalLines) throw new Error(`Offset ${offset} is beyond end of file (${totalLines} lines total)`);
	const { text, ranges } = excerpt(file, [[first, limit && limit >= 1 ? first + limit - 1 : totalLines]]);
	const last = ranges[0]?.[1];
	// The line is too long to show, and Pi's read says how to get at it.
	if (last === undefined) return builtIn.execute(...call);
	const more =
		last < totalLines
			? `\n\n[Showing lines ${first}-${last} of ${totalLines}. Use offset=${last + 1} to continue.]`
			: "";
	return {
		content: [{ type: "text", text: `${tagLine(tag)}\n${text}${more}` }],
		details: { summary: count(last - first + 1, "line"), view: { path, tag, totalLines, ranges } },
	};
}
