// A tool call in the transcript. There can be thousands, so they are plain strings and not Ink.
import { getLanguageFromPath, highlightCode, type Theme } from "@earendil-works/pi-coding-agent";
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { clean, formatDuration, oneLine, reveal } from "../../shared/text.ts";
import { SYMBOLS } from "../../shared/ui/plain-text.ts";
import { paintDiff } from "../theme.ts";
import { type Arguments, noteOf, type Outcome, outputLines, subjectOf } from "./summary.ts";

export interface Row {
	name: string;
	args: Arguments;
	cwd: string;
	state: "running" | "failed" | "done";
	outcome?: Outcome;
	durationMs?: number;
	view: "compact" | "comfortable" | "expanded";
}

const PREVIEW_LINES = 6;
/** The highlighter's time can grow by the square of the length: seconds, for 20,000 lines. */
const LONGEST_HIGHLIGHTED = 15_000;
const MARKS = {
	running: ["accent", SYMBOLS.active],
	failed: ["error", SYMBOLS.failed],
	done: ["success", SYMBOLS.done],
} as const;

function headline(row: Row, theme: Theme, width: number): string {
	const [colour, symbol] = MARKS[row.state];
	const start = ` ${theme.fg(colour, symbol)} ${theme.fg("toolTitle", oneLine(row.name).replace(/^pylon_/, ""))}`;
	const took = row.durationMs && row.durationMs >= 1000 ? formatDuration(row.durationMs) : "";
	const notes = [row.outcome && noteOf(row.name, row.args, row.outcome, row.state), took].filter(Boolean).join(" · ");
	const subject = subjectOf(row.args, row.cwd);
	const room = Math.max(0, width - visibleWidth(start) - 4);
	const note = truncateToWidth(notes, Math.max(room >> 1, room - visibleWidth(subject)), "…");
	const middle = subject && ` ${theme.fg("muted", truncateToWidth(subject, room - visibleWidth(note), "…"))}`;
	return start + middle + (note && `  ${theme.fg(row.state === "failed" ? "error" : "dim", note)}`);
}

function argumentLines({ name, args }: Row, theme: Theme): string[] {
	if (name === "write" && typeof args.content === "string") {
		const code = reveal(args.content).trimEnd();
		return code.length > LONGEST_HIGHLIGHTED
			? code.split("\n")
			: highlightCode(code, getLanguageFromPath(String(args.path)));
	}
	return Object.entries(args).flatMap(([key, value]) => {
		const text = reveal(typeof value === "string" ? value : JSON.stringify(value));
		return `${theme.fg("dim", oneLine(key))} ${text}`.split("\n");
	});
}

function body(row: Row, theme: Theme): string[] {
	const { args, outcome, view } = row;
	if (row.state === "running" && typeof args.patch === "string") {
		return paintDiff(theme, clean(args.patch.slice(-4000)).trimEnd().split("\n").slice(-PREVIEW_LINES));
	}
	if (view === "compact") return [];
	const diff = outcome?.details?.diff;
	const changes = typeof diff === "string" && diff && paintDiff(theme, reveal(diff).trimEnd().split("\n"));
	const output = () => (outcome ? outputLines(outcome) : []).map((line) => theme.fg("toolOutput", line));
	if (view === "expanded") return changes || [...argumentLines(row, theme), ...output()];
	const all = changes || (row.name === "read" ? [] : output());
	if (all.length <= PREVIEW_LINES) return all.length > 1 ? all : [];
	const more = theme.fg("dim", `… ${all.length - PREVIEW_LINES} more`);
	return changes ? [...all.slice(0, PREVIEW_LINES), more] : [more, ...all.slice(-PREVIEW_LINES)];
}

export function drawRow(row: Row, theme: Theme, width: number): string[] {
	const room = Math.max(1, width - 6);
	const fit = (line: string) =>
		row.view === "expanded" ? wrapTextWithAnsi(line, room) : truncateToWidth(line, room, "…");
	const gutter = `   ${theme.fg("borderMuted", "│")} `;
	return [
		headline(row, theme, width),
		...body(row, theme)
			.flatMap(fit)
			.map((line) => gutter + line),
	];
}
