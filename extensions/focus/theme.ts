import { parseArgs, type Theme } from "@earendil-works/pi-coding-agent";
import type { Host } from "../shared/capability.ts";
import type { Tone } from "../shared/ui/views.ts";

export const THEME_NAME = "focus-dark";

export const paint = (theme: Theme, tone: Tone | undefined, text: string): string => theme.fg(tone ?? "text", text);

/** Wears focus-dark on a dark terminal, or takes it off, unless the user has chosen a theme. */
export function wearDefaultTheme({ pi, ctx: { ui } }: Host, wanted: boolean): void {
	if (pi.getSettings().theme || parseArgs(process.argv.slice(2)).useTheme) return;
	const [from, to] = wanted ? ["system", THEME_NAME] : [THEME_NAME, "system"];
	// Given a name instead of an instance, Pi would write it to the user's settings.
	const theme = ui.theme.name === from && ui.theme.appearance === "dark" && ui.getTheme(to);
	if (theme) ui.setTheme(theme);
}

export const paintDiff = (theme: Theme, lines: string[]): string[] =>
	lines.map((line) =>
		theme.fg(line[0] === "+" ? "toolDiffAdded" : line[0] === "-" ? "toolDiffRemoved" : "toolDiffContext", line),
	);
