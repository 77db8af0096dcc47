// The secrets in the environment and in `.env` files.
import { parseEnv } from "node:util";
import type { Known } from "./masker.ts";
import { isPlaceholder, SECRET_NAME } from "./names.ts";

const ASSIGNMENT = /^[ \t]*(#+[ \t]*)?(?:export[ \t]+)?(([\w.-]+)[ \t]*(?:=|: )[ \t]*)(\S(?:.*\S)?)/gm;
const PUBLIC_NAME = /(^|_)(PUBLIC|PUBLISHABLE)_/;
/** A path, or an address with nothing secret in it that its shape would not show. */
const LOCATION = /^(~|\.{0,2})\/[\w./-]*[/.][\w.-]*$|^[A-Za-z]:[\\/]|^\w+:\/\/[\w.:-]*(\/[a-z./_-]*)?$/;

const looksRandom = (value: string) =>
	/^[\w+/=.-]{20,}$/.test(value) && /[a-zA-Z\d]{16}/.test(value) && /\d/.test(value) && /[a-z]/i.test(value);

/** Libraries differ in which of `>`, `"` and `'` they escape, and how. */
function htmlForms(value: string): string[] {
	const choices = {
		">": [">", "&gt;"],
		'"': ['"', "&quot;", "&#34;"],
		"'": ["'", "&#39;", "&#039;", "&#x27;", "&apos;"],
	};
	return Object.entries(choices).reduce(
		(forms, [sign, escapes]) => forms.flatMap((form) => escapes.map((escaped) => form.replaceAll(sign, escaped))),
		[value.replaceAll("&", "&amp;").replaceAll("<", "&lt;")],
	);
}

/** The ways a secret's value gets printed. One too short to be told from ordinary text is masked after its name only. */
function spellings(label: string, value: string): Known[] {
	if (isPlaceholder(value) || LOCATION.test(value) || !value.trim()) return [];
	if (value.length < (/^[a-z]+$|^\d+$/i.test(value) ? 8 : 6)) {
		return ["=", '="', "='", ": ", ": '", '": "', '":"'].map((sign) => ({ label, value, after: label + sign }));
	}
	const lines = value.split(/\r?\n/).map((line) => line.trim());
	const forms = [
		...(lines.length > 1
			? lines.filter((line) => line.length >= 8 && !line.startsWith("-----"))
			: [value, ...htmlForms(value)]),
		JSON.stringify(value).slice(1, -1),
		encodeURIComponent(value.toWellFormed()),
		// The last group depends on what follows the value, such as the line feed of `echo`.
		Buffer.from(value)
			.toString("base64")
			.slice(0, 4 * Math.floor(value.length / 3)),
	];
	return [...new Set(forms)].map((form) => ({ label, value: form }));
}

export const environmentSecrets = (env: NodeJS.ProcessEnv): Known[] =>
	Object.entries(env).flatMap(([name, value = ""]) =>
		SECRET_NAME.test(name) && !PUBLIC_NAME.test(name) && !/^GIT_CONFIG_KEY/.test(name) ? spellings(name, value) : [],
	);

export interface EnvFile {
	/** Masked wherever they turn up. */
	secrets: Known[];
	/** Every value, masked when the file itself is shown. */
	values: Known[];
}

export function readEnvFile(raw: string): EnvFile {
	// UTF-16, which Windows PowerShell writes, reads as text with a NUL after each letter.
	const text = raw
		.replaceAll("\0", "")
		.replace(/^[\ufeff\ufffd]+/, "")
		.replace(/\r\n?/g, "\n");
	const parsed = Object.entries(parseEnv(text)).map(([name, value = ""]) => [name, value] as const);
	const lines = [...text.matchAll(ASSIGNMENT)].filter(([, comment, start = ""]) => !comment || start.includes("="));
	// Programs disagree on quotes and comments, so the line as written counts too.
	const written = lines.map(
		([, , , name = "", rest = ""]) =>
			[
				name,
				rest
					.replace(/\s#.*/, "")
					.trimEnd()
					.replace(/^(["'`])(.*)\1$/, "$2"),
			] as const,
	);
	const secrets = [...parsed, ...written].flatMap(([name, value]) =>
		!PUBLIC_NAME.test(name) && (SECRET_NAME.test(name) || looksRandom(value)) ? spellings(name, value) : [],
	);
	const continued = parsed.flatMap(([label, value]) =>
		value
			.split("\n")
			.slice(1)
			.filter((line) => line.trim().length > 3)
			.map((line) => ({ label, value: line })),
	);
	const values = [...lines.map(([, , after, label = "", value = ""]) => ({ label, value, after })), ...continued];
	const widen = (narrow = "") => narrow.replace(/./g, "\0$&");
	const withWide = (known: Known[]) =>
		raw.includes("\0")
			? [...known, ...known.map((one) => ({ ...one, value: widen(one.value), after: widen(one.after) }))]
			: known;
	return { secrets: withWide(secrets), values: withWide(values) };
}
