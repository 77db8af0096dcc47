import type { ImageContent } from "@earendil-works/pi-ai";
import { convertToLlm, type SessionEntry, sessionEntryToContextMessages } from "@earendil-works/pi-coding-agent";
import { pause } from "../shared/pacer.ts";
import { count, oneLine, textOf } from "../shared/text.ts";
import type { SieveDetails } from "./details.ts";
import { readIfSmall } from "./disk.ts";
import { isFoldMessage } from "./fold/context.ts";

const TOOL = "sieve_recall";
const PAGE_CHARS = 12_000;
const MATCHES_PER_PAGE = 20;
const MATCHES_PER_ENTRY = 5;
const SNIPPET_MARGIN = 80;
const ENTRIES_PER_SLICE = 200;

type Mask = (text: string) => string;

interface Recalled {
	text: string;
	images?: ImageContent[];
	summary: string;
}

const trimmingOf = (entry: SessionEntry) =>
	entry.type === "message" && entry.message.role === "toolResult"
		? (entry.message.details as SieveDetails | undefined)?.sieve
		: undefined;

/** A call's arguments with their strings unescaped, so that what was written can be found and copied. */
function argumentLines(value: unknown, name: string): string[] {
	if (value === null || typeof value !== "object") return [`${name}: ${value}`];
	return Object.entries(value).flatMap(([key, item]) => argumentLines(item, `${name}.${key}`));
}

/** What an entry once showed the model, before any trimming. The output of `!!` never did, and is not here. */
function sourceOf(entry: SessionEntry): { label: string; text: string; images: ImageContent[] } | undefined {
	const isSummary = entry.type === "compaction" || isFoldMessage(entry);
	const [message] = isSummary ? [] : convertToLlm(sessionEntryToContextMessages(entry));
	if (!message || message.role === "system") return undefined;
	if (message.role === "toolResult" && message.toolName === TOOL) return undefined;
	const blocks = typeof message.content === "string" ? [] : message.content;
	const calls = blocks.flatMap((block) =>
		block.type === "toolCall" && block.name !== TOOL ? argumentLines(block.arguments, block.name) : [],
	);
	const { log, original } = trimmingOf(entry) ?? {};
	const text = (log && readIfSmall(log)?.toString()) || original || textOf(message.content);
	return {
		label:
			message.role === "toolResult"
				? `${message.toolName} result`
				: entry.type === "message"
					? entry.message.role
					: "notice",
		text: [text, ...calls].filter(Boolean).join("\n"),
		images: blocks.filter((block) => block.type === "image"),
	};
}

function read(entry: SessionEntry | undefined, page: number, mask: Mask): Recalled {
	const source = entry && sourceOf(entry);
	if (!source) throw new Error("Nothing in this conversation has that handle. Search with query instead.");
	const whole = mask(source.text);
	const pages = Math.max(1, Math.ceil(whole.length / PAGE_CHARS));
	if (page > pages) throw new Error(`It has only ${count(pages, "page")}.`);
	// A page does not end between the two halves of a character.
	const edge = (index: number) => index + Number((whole.codePointAt(index - 1) ?? 0) > 0xffff);
	const text = whole.slice(edge((page - 1) * PAGE_CHARS), edge(page * PAGE_CHARS)) || "(no text)";
	return {
		text: pages > 1 ? `${text}\n[Page ${page} of ${pages}]` : text,
		images: page === 1 ? source.images : [],
		summary: pages > 1 ? `${source.label}, page ${page} of ${pages}` : source.label,
	};
}

function matchesIn(entry: SessionEntry, pattern: RegExp, most: number, mask: Mask): string[] {
	const source = sourceOf(entry);
	if (!source || source.text.search(pattern) < 0) return [];
	const text = mask(source.text);
	const lines: string[] = [];
	for (const { index, 0: found } of text.matchAll(pattern)) {
		if (lines.length === most) return [...lines, `${entry.id} has more matches: give both handle and query.`];
		const snippet = text.slice(Math.max(0, index - SNIPPET_MARGIN), index + found.length + SNIPPET_MARGIN);
		const page = text.length > PAGE_CHARS ? `, page ${Math.floor(index / PAGE_CHARS) + 1}` : "";
		lines.push(`${entry.id} (${source.label}${page}): ${oneLine(snippet.toWellFormed())}`);
	}
	return lines;
}

async function search(entries: SessionEntry[], query: string, page: number, mask: Mask): Promise<Recalled> {
	const pattern = new RegExp(query.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), "gi");
	const end = page * MATCHES_PER_PAGE;
	const most = entries.length > 1 ? MATCHES_PER_ENTRY : end + 1;
	const found: string[] = [];
	for (const [index, entry] of entries.toReversed().entries()) {
		if (found.push(...matchesIn(entry, pattern, most, mask)) > end) break;
		if (index % ENTRIES_PER_SLICE === 0) await pause();
	}
	const lines = found.slice(end - MATCHES_PER_PAGE, end);
	const more = found.length > end ? [`[More on page ${page + 1}]`] : [];
	const text = lines.length ? ["Newest first, by handle:", ...lines, ...more].join("\n") : "No matches.";
	return { text, summary: count(lines.length, "match", "matches") };
}

/** Brings back what the branch holds. A handle is an entry's id, or the name that a trimmed result gives. */
export async function recall(
	branch: SessionEntry[],
	{ handle, query, page }: { handle?: string; query?: string; page?: number },
	mask: Mask = (text) => text,
): Promise<Recalled> {
	if (!handle && !query) throw new Error("Give a handle, or a query to search for.");
	const entries = handle
		? branch.filter((entry) => entry.id === handle || trimmingOf(entry)?.handle === handle)
		: branch;
	const wanted = Math.max(1, page ?? 1);
	return query && entries.length > 0 ? search(entries, query, wanted, mask) : read(entries.at(-1), wanted, mask);
}
