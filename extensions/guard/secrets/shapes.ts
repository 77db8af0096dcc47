// Secrets that can be told by their shape.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { isPlaceholder } from "./names.ts";

export interface Span {
	start: number;
	end: number;
	label: string;
}

/** These report more than the secret, need a file's name, or let a comment switch the scan off. */
const LEFT_OUT = /-(basicauth|database-connection-string|privatekey|gcp|filter-comments)$/;
/** What secretlint lacks, or knows in one vendor's exact form only. The first group is the secret. */
const SHAPES: [label: string, pattern: RegExp][] = [
	["password", /:\/\/[^\s:/@"']{0,100}:([^\s/"'`,]{1,200})@(?=[\w[])/dg],
	[
		"key",
		/(?<![\w-])((?:sk-|xai-|gh[pousr]_|github_pat_|xox[abeprs]-|whsec_|[sr]k_(?:live|test)_)(?=[\w-]{0,80}\d)(?=[\w-]{0,80}[a-zA-Z\d]{16})[\w-]{20,400})/dg,
	],
	[
		"key",
		/(?<![\w+/-])((?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{35}|ya29\.[\w-]{30,2000}|pypi-AgE[\w-]{50,400}|AGE-SECRET-KEY-1[A-Z\d]{58})(?![\w+/])/dg,
	],
	["token", /(?<![\w-])(eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{20,2000})/dg],
	[
		"token",
		/(?:_authToken=|\b[Aa]uthorization: (?:Bearer|Basic|token) |AccountKey=)((?=[\w+/.~-]{0,80}\d)[\w+/.~-]{20,2000}={0,2})/dg,
	],
];
const KEY_LINE = /(?<![A-Za-z\d+/\\])[A-Za-z\d+/]{40,}={0,2}|(?<=\\n)[A-Za-z\d+/]{40,}={0,2}/g;
const LAST_KEY_LINE =
	/^[^\n]{0,4}?(?:\\n|\n)(?:[^\n]{0,160}?[^A-Za-z\d+/\n])??([A-Za-z\d+/]{1,39}={0,2})[^\n]{0,4}?(?:\\n|\n)[^\n]{0,160}-----END/d;

let reports: { range: [number, number]; message: string[] }[] = [];

interface Scanner {
	file?(source: { content: string }): unknown;
}

// secretlint's engine is asynchronous and works on files, so its rules are given the little of it that they use.
const context = {
	createTranslator: () => (_id: string, values: Record<string, string>) => Object.values(values),
	report: (report: (typeof reports)[number]) => reports.push(report),
};
const SCANNERS = rules
	.filter(({ meta }) => !LEFT_OUT.test(meta.id))
	.map((rule) => ({
		label: rule.meta.id.replace(/.*rule-/, ""),
		scanner: rule.create(context as never, {}) as Scanner,
	}));

function vendorSpans(content: string): Span[] {
	return SCANNERS.flatMap(({ label, scanner }) => {
		reports = [];
		scanner.file?.({ content });
		return reports.flatMap(({ range, message }) => {
			const value = message.reduce((one, other) => (other.length > one.length ? other : one), "");
			const start = content.indexOf(value, range[0]);
			return value && start >= 0 ? { start, end: start + value.length, label } : [];
		});
	});
}

/** Each line of a private key is a span of its own, so that line numbers and prefixes stay. */
function privateKeySpans(text: string): Span[] {
	const chains: Span[][] = [];
	for (const { index, 0: run } of text.matchAll(KEY_LINE)) {
		const span = { start: index, end: index + run.length, label: "private-key" };
		const previous = chains.at(-1)?.at(-1)?.end;
		const continues = previous && index - previous < 200 && !text.slice(previous, index).includes("-----");
		if (continues) chains.at(-1)?.push(span);
		else chains.push([span]);
	}
	return chains.flatMap((chain) => {
		const [start = 0, end = 0] = [chain[0]?.start, chain.at(-1)?.end];
		const after = text.slice(end, end + 400);
		const begins = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?!.*-----)/s.test(
			text.slice(Math.max(0, start - 300), start),
		);
		if (!begins && !/^(?:(?!-----).)*-----END [A-Z ]*PRIVATE KEY/s.test(after)) return [];
		const last = LAST_KEY_LINE.exec(after)?.indices?.[1];
		return last ? [...chain, { start: end + last[0], end: end + last[1], label: "private-key" }] : chain;
	});
}

export const keySpans = (text: string): Span[] => (text.includes("PRIVATE KEY") ? privateKeySpans(text) : []);

export function shapeSpans(text: string): Span[] {
	if (!text.includes("://") && !/(?<![\w+/-])[\w+/-]{16}/.test(text)) return [];
	const shaped = SHAPES.flatMap(([label, pattern]) =>
		[...text.matchAll(pattern)].flatMap(({ indices, 1: value = "" }) => {
			const [start = 0, end = 0] = indices?.[1] ?? [];
			return isPlaceholder(value) ? [] : { start, end, label };
		}),
	);
	return [...vendorSpans(text), ...shaped, ...keySpans(text)];
}
