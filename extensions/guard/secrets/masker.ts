import { createHmac } from "node:crypto";
import { MASK } from "../../shared/mask.ts";
import { type Span, shapeSpans } from "./shapes.ts";

/** A secret whose value is known. */
export interface Known {
	label: string;
	value: string;
	/** It is masked only straight after this text, such as `PIN=`. */
	after?: string;
}

export const MASK_ADVICE =
	"A mask stands for a secret, and is restored only when write, edit or apply_patch puts it back into the file it came from. Elsewhere, refer to the secret by its variable's name.";

const MAX_DEPTH = 64;

/** Keyed, so that a short password cannot be guessed from its mask. */
export const maskId = (value: string, key: Buffer): string =>
	createHmac("sha256", key).update(value).digest("hex").slice(0, 8);

function knownSpans(text: string, known: Known[]): Span[] {
	const spans: Span[] = [];
	for (const { label, value, after = "" } of known) {
		const needle = after + value;
		for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + needle.length)) {
			spans.push({ start: at + after.length, end: at + needle.length, label });
		}
	}
	return spans;
}

/** Where a text holds secrets, in order and apart. No span has a line break in it. */
export function secretSpans(text: string, known: Known[]): Span[] {
	const spans = [...knownSpans(text, known), ...shapeSpans(text)];
	if (spans.length === 0) return spans;
	// A mask that is there already takes part, unlabelled, so that nothing inside it is masked again.
	const masks = [...text.matchAll(MASK)].map(({ index, 0: mask }) => ({
		start: index,
		end: index + mask.length,
		label: "",
	}));
	const merged: Span[] = [];
	for (const span of [...masks, ...spans].sort((one, other) => one.start - other.start || other.end - one.end)) {
		const last = merged.at(-1);
		if (!last || span.start >= last.end) merged.push(span);
		else if (span.end > last.end) Object.assign(last, { end: span.end, label: last.label || span.label });
	}
	return merged.filter(({ label }) => label);
}

export function maskText(text: string, known: Known[], key: Buffer): string {
	let [masked, from] = ["", 0];
	for (const { start, end, label } of secretSpans(text, known)) {
		const name = label.replace(/[^\w.-]/g, "_").slice(0, 60);
		masked += `${text.slice(from, start)}[masked:${name}:${maskId(text.slice(start, end), key)}]`;
		from = end;
	}
	return masked + text.slice(from);
}

/** Applies `change` to every string in a value but images' data. What it leaves alone stays the same object. */
export function mapStrings<Value>(value: Value, change: (text: string, key: string) => string): Value {
	const open = new Set<object>();
	const visit = (item: unknown, key: string): unknown => {
		if (typeof item === "string") return change(item, key);
		if (typeof item !== "object" || item === null || ArrayBuffer.isView(item) || open.has(item)) return item;
		if ("type" in item && item.type === "image" && "mimeType" in item) return item;
		if (open.size > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} levels deep`);
		open.add(item);
		const isList = Array.isArray(item);
		const before = Object.entries(item);
		const after = before.map(([name, inner]) => [name, visit(inner, isList ? key : name)] as const);
		open.delete(item);
		if (after.every(([, inner], index) => Object.is(inner, before[index]?.[1]))) return item;
		return isList ? after.map(([, inner]) => inner) : Object.fromEntries(after);
	};
	return visit(value, "") as Value;
}
