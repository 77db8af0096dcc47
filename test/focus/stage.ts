// Draws views without a terminal, in the real focus-dark theme.
import { join } from "node:path";
import { DefaultResourceLoader, initTheme } from "@earendil-works/pi-coding-agent";
import { getKeybindings } from "@earendil-works/pi-tui";
import stripAnsi from "strip-ansi";
import { controllerFor } from "../../extensions/focus/dialogs/ink-dialog.ts";
import { ROOT } from "../harness/home.ts";
import { scratch } from "../harness/scratch.ts";

initTheme("dark");
const loader = new DefaultResourceLoader({
	cwd: scratch(),
	agentDir: scratch(),
	additionalThemePaths: [join(ROOT, "themes")],
});
await loader.reload();

export const theme = loader.getThemes().themes.find(({ name }) => name === "focus-dark");
export * as ink from "../../extensions/focus/ink/report.ts";

export const plain = (lines) =>
	lines.map((line) => stripAnsi(line.replace(/\p{Cc}_pi:.*?\p{Cc}/gu, "")).trimEnd()).join("\n");

export function open(dialog) {
	const replies = [];
	const stage = { theme, keys: getKeybindings(), closed: new AbortController().signal, redraw: () => undefined };
	return { replies, ...controllerFor(dialog, { ...stage, finish: (reply) => replies.push(reply) }) };
}
