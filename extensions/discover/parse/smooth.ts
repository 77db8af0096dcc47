// Common code that a grammar misreads, and that can cost the declarations after it. Each repair keeps every offset.
import type { Grammar } from "./languages.ts";

/** What the pattern matches becomes `filler`, and then spaces. */
type Repair = [pattern: RegExp, filler?: string];

/** `<in out T>` */
const VARIANCE: Repair = [/\b(?:in out|in|out)(?<=[<,]\s{0,40}[a-z ]{2,6}) (?=[A-Z_])/g];
/** A member that starts a line with `<T>` or `in:` after one with no semicolon. */
const MEMBER: Repair = [/[ \t](?=<[A-Za-z\r\n]|in\??:)(?<=[\w)\]}">](?<!=>|\bextends)[ \r]*\n\s{1,400})/g, ";"];

const MACRO = String.raw`[A-Z][A-Z\d]*_[A-Z\d_]*`;
const macro = (before: string, after: string): Repair => [
	new RegExp(`\\b(?=[A-Z])(?<=${before})${MACRO}${after}`, "gm"),
];

const REPAIRS: Partial<Record<Grammar, Repair[]>> = {
	typescript: [VARIANCE, MEMBER],
	tsx: [VARIANCE],
	cpp: [
		// `class API Name {`, `API int name(`, a macro on a line of its own, and `void name() LOCKS(mutex) {`.
		macro(String.raw`\b(?:class|struct) `, String.raw`(?:\(.{0,80}?\))?(?=\s+(?!final\b)\w+\s*(?:final\s*)?[:{<])`),
		macro(String.raw`^[ \t]{0,40}(?:static |inline )?`, String.raw`(?= [\w:<>]+[ *&]+[\w:]+ ?\()`),
		macro("^", String.raw`(?=[ \r]*\n(?!\s*[}#]|\w+ ?\())`),
		macro(String.raw`\)(?: const)?\s{1,40}`, String.raw`(?:\([^()\n]*\))?(?= \{)`),
	],
};

export const smooth = (grammar: Grammar, text: string): string =>
	(REPAIRS[grammar] ?? []).reduce(
		(smoothed, [pattern, filler = ""]) => smoothed.replace(pattern, ({ length }) => filler.padEnd(length)),
		text,
	);
