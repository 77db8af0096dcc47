import stripAnsi from "strip-ansi";

// Control characters other than tab and line feed, and those that reorder or break the text around them.
const UNSAFE = /(?![\t\n])[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

const plainSpaces = (text: string) => text.replaceAll("\r\n", "\n").replaceAll("\t", "    ");

/** Text that is safe to draw: no escape sequences, control characters or tabs. */
export const clean = (text: string): string => plainSpaces(stripAnsi(text)).replace(UNSAFE, "");

/** Like `clean`, for text that the user must see in full: an escape sequence could hide part of a command. */
export const reveal = (text: string): string => plainSpaces(text).replace(UNSAFE, "\ufffd");

export const oneLine = (text: string): string => clean(text).replace(/\s+/g, " ").trim();

/** At most `length` characters, with an ellipsis where it was cut. */
export const shorten = (text: string, length: number): string =>
	text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;

export const count = (amount: number, noun: string, plural = `${noun}s`): string =>
	`${amount.toLocaleString("en")} ${amount === 1 ? noun : plural}`;

export function formatTokens(tokens: number): string {
	if (tokens < 1000) return String(Math.round(tokens));
	return tokens < 999_950 ? `${(tokens / 1e3).toFixed(1)}k` : `${(tokens / 1e6).toFixed(2)}M`;
}

export const formatCost = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 3 : 2)}`;

export function formatDuration(ms: number): string {
	if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
	const seconds = Math.round(ms / 1000);
	return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

export function formatAge(at: number): string {
	const minutes = Math.floor((Date.now() - at) / 60_000);
	if (minutes < 60) return minutes < 1 ? "just now" : `${minutes}m ago`;
	return minutes < 24 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / 24 / 60)}d ago`;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** A system error's code, such as `ENOENT`. */
export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

/** The text of a message's content, without its images, thinking and tool calls. */
export const textOf = (content: string | readonly { type: string; text?: string }[]): string =>
	typeof content === "string" ? content : content.flatMap((block) => block.text ?? []).join("\n");

/** Equal for two texts that differ only in letter case, spacing or a closing full stop. */
export const wording = (text: string): string =>
	oneLine(text)
		.toLowerCase()
		.replace(/[.。]$/, "");
