// Turns a terminal's screen into a PNG with Chromium, to look at it or to put it in the docs.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { colorToHex, indexedColor, visibleWidth } from "@earendil-works/pi-tui";
import { scratch, writeFiles } from "./scratch.ts";

const [CELL_WIDTH, CELL_HEIGHT, MARGIN] = [9, 19, 16];
const [BACKGROUND, FOREGROUND] = ["#16181d", "#d4d8e0"];
const FLAGS = { 1: "bold", 2: "faint", 3: "italic", 7: "inverse", 9: "struck" };

function applyCodes(style, codes) {
	const colour = () => (codes.shift() === 2 ? `rgb(${codes.splice(0, 3)})` : colorToHex(indexedColor(codes.shift())));
	while (codes.length) {
		const code = codes.shift();
		if (code === 0) for (const key of Object.keys(style)) delete style[key];
		else if (FLAGS[code]) style[FLAGS[code]] = true;
		else if (code === 22) style.bold = style.faint = false;
		else if (FLAGS[code - 20]) style[FLAGS[code - 20]] = false;
		else if (code === 38 || code === 39) style.fg = code === 38 ? colour() : undefined;
		else if (code === 48 || code === 49) style.bg = code === 48 ? colour() : undefined;
		else if (code >= 30 && code <= 37) style.fg = colorToHex(indexedColor(code - 22));
	}
}

function cell(glyph, { fg = FOREGROUND, bg = BACKGROUND, inverse, bold, faint, italic, struck }) {
	const css = [
		`width:${visibleWidth(glyph) * CELL_WIDTH}px;color:${inverse ? bg : fg};background:${inverse ? fg : bg}`,
		bold && "font-weight:700",
		faint && "opacity:.6",
		italic && "font-style:italic",
		struck && "text-decoration:line-through",
	];
	return `<span style="${css.filter(Boolean).join(";")}">${glyph.replace("&", "&amp;").replace("<", "&lt;")}</span>`;
}

export function savePicture(terminal, path) {
	const [columns, rows] = terminal.tmux("display", "-p", "#{pane_width} #{pane_height}").split(" ").map(Number);
	const style = {};
	let cells = "";
	const [plain, ...styled] = terminal.colouredScreen().split("\x1b[");
	for (const run of [`m${plain}`, ...styled]) {
		const end = run.indexOf("m");
		applyCodes(style, run.slice(0, end).split(";").map(Number));
		for (const { segment } of new Intl.Segmenter().segment(run.slice(end + 1))) {
			cells += segment === "\n" ? "<br>" : cell(segment, style);
		}
	}
	const page = `<meta charset="utf-8"><style>
		body { margin: ${MARGIN}px; background: ${BACKGROUND}; font: 15px/${CELL_HEIGHT}px "JetBrains Mono", "DejaVu Sans Mono", monospace }
		span { display: inline-block; height: ${CELL_HEIGHT}px; vertical-align: top; white-space: pre }</style><nobr>${cells}`;
	const folder = writeFiles(scratch("picture"), { "page.html": page });
	const flags = [
		"--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking",
		"--disable-component-update --disable-sync --hide-scrollbars",
		process.getuid() === 0 ? "--no-sandbox" : "",
		`--window-size=${columns * CELL_WIDTH + 2 * MARGIN},${rows * CELL_HEIGHT + 2 * MARGIN}`,
	].flatMap((line) => line.split(" ").filter(Boolean));
	const target = [`--user-data-dir=${folder}/profile`, `--screenshot=${path}`, join(folder, "page.html")];
	execFileSync("chromium", [...flags, ...target], { stdio: "ignore" });
}
