import type { Host } from "../../shared/capability.ts";
import { oneLine } from "../../shared/text.ts";
import { outsideLabel, png, type Result } from "../calls.ts";
import { askConsent } from "../consent.ts";
import { windows } from "./windows.ts";
import { x11 } from "./x11.ts";

export interface Window {
	id: string;
	title: string;
}

export interface Desktop {
	/** The windows that are showing, without the desktop itself. */
	list(signal?: AbortSignal): Promise<Window[]>;
	/** As a PNG. */
	capture(id: string, signal?: AbortSignal): Promise<Uint8Array>;
}

const folded = (text: string) => oneLine(text).normalize().toLowerCase();

/** A whole title wins over a part of one. The errors name no window, since the user has not agreed to show any. */
function pickWindow(all: Window[], title: string): Window {
	const wanted = folded(title);
	if (!wanted) throw new Error("Name the window by its title. The whole desktop is never captured.");
	const exact = all.filter((window) => folded(window.title) === wanted);
	const [window, ...others] = exact.length > 0 ? exact : all.filter((it) => folded(it.title).includes(wanted));
	if (!window) throw new Error(`No window that is showing has "${title}" in its title.`);
	if (others.length > 0) throw new Error(`${others.length + 1} windows match "${title}". Give more of the title.`);
	return window;
}

export async function captureWindow(host: Host, title: string, signal?: AbortSignal): Promise<Result> {
	if (process.platform === "darwin") throw new Error("Windows can be captured on Windows and X11, not on macOS.");
	const desktop = process.platform === "win32" ? windows : x11;
	const window = pickWindow(await desktop.list(signal), title);
	const consequence = "The model gets a picture of all that it shows. Secrets in a picture are not masked.";
	await askConsent(
		host,
		{ title: "Capture this window?", subject: window.title, consequence, label: "Capture" },
		signal,
	);
	const isSame = (await desktop.list(signal)).some(({ id, title }) => id === window.id && title === window.title);
	if (!isSame) throw new Error("The window closed or changed its title meanwhile, so it was not captured.");
	const text = outsideLabel(`the window "${oneLine(window.title)}"`);
	return {
		content: [{ type: "text", text }, png(await desktop.capture(window.id, signal))],
		details: { summary: "captured" },
	};
}
