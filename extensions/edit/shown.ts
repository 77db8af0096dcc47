// What the model has seen is read from the current branch, so it follows /reload, resume, /fork and /tree.
import { newestFirst, type Session } from "../shared/branch.ts";
import { type FileDetails, parseNumbered, type Revision, revisionTag, type Splice } from "../shared/numbered.ts";
import { textOf } from "../shared/text.ts";

const FILE_TOOLS = ["read", "edit", "apply_patch", "symbol_search"];

/** Pi gives a call that another tool makes, as in codemode, the id `<parent id>/<n>`. */
export const isNestedCall = (id: string): boolean => /\/\d+$/.test(id);

function* messagesNewestFirst(session: Session) {
	for (const entry of newestFirst(session)) if (entry.type === "message") yield entry.message;
}

function detailsOf(message: { role: string; toolName?: string; details?: unknown }): FileDetails {
	return (FILE_TOOLS.includes(message.toolName ?? "") && (message.details as FileDetails | undefined)) || {};
}

/** Where a line of the new text comes from: the number that it had before `splices`, or the text that they wrote. */
function originOf(line: number, splices: Splice[]): number | string {
	let shift = 0;
	for (const { start, removed, lines } of splices) {
		if (line < start + shift) break;
		const written = lines[line - start - shift];
		if (written !== undefined) return written;
		shift += lines.length - removed;
	}
	return line - shift;
}

/** Of these lines of revision `tag`, those that the model was shown or wrote, with the text that it saw. */
export function recallLines(session: Session, tag: string, lines: Set<number>): Map<number, string> {
	const seen = new Map<number, string>();
	// For the revision and each that it came from: the number there of each wanted line.
	const trails = new Map([[tag, new Map([...lines].map((line) => [line, line]))]]);
	const look = (inTag: string | undefined, find: (there: number, line: number) => string | undefined) => {
		for (const [line, there] of trails.get(inTag ?? "") ?? []) {
			const text = seen.get(line) ?? find(there, line);
			if (text !== undefined) seen.set(line, text);
		}
	};

	for (const message of messagesNewestFirst(session)) {
		if (seen.size === lines.size) break;
		if (message.role === "assistant") {
			for (const block of message.content) {
				const content = block.type === "toolCall" && block.name === "write" && block.arguments.content;
				if (typeof content !== "string") continue;
				const written = revisionTag(content);
				const text = trails.has(written) ? content.split(/\r?\n/) : [];
				look(written, (there) => text[there - 1]);
			}
		}
		if (message.role !== "toolResult") continue;
		const { view, revisions = [] } = detailsOf(message);
		if (view && trails.has(view.tag)) {
			const text = parseNumbered(textOf(message.content));
			// The ranges decide, not the text, from which a mask may have taken lines.
			const holds = (line: number) => view.ranges.some(([first, last]) => first <= line && line <= last);
			look(view.tag, (there) => (holds(there) ? (text.get(there) ?? "") : undefined));
		}
		for (const { before = "", after, splices } of revisions.toReversed()) {
			look(after, (there, line) => {
				const origin = originOf(there, splices);
				if (typeof origin === "string") return origin;
				trails.set(before, (trails.get(before) ?? new Map()).set(line, origin));
				return undefined;
			});
		}
	}
	return seen;
}

/**
 * The changes from revision `from` to `to` that earlier calls of the model's current message made, if those are all.
 * The model wrote this call before it could learn their tags.
 */
export function changesInThisBatch(session: Session, from: string, to: string): Revision[] | undefined {
	const chain: Revision[] = [];
	let tag: string | undefined = to;
	for (const message of messagesNewestFirst(session)) {
		if (tag === from || message.role === "assistant") break;
		for (const revision of detailsOf(message).revisions?.toReversed() ?? []) {
			if (tag === from || revision.after !== tag) continue;
			chain.unshift(revision);
			tag = revision.before;
		}
	}
	return tag === from ? chain : undefined;
}
