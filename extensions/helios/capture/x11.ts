// X11, through xprop, xwininfo and xwd. They are given a window's number, never its title.
import { execa } from "execa";
import type { serve } from "../pixels.ts";
import { findProgram } from "../programs.ts";
import { Thread } from "../thread/thread.ts";
import type { Desktop, Window } from "./tool.ts";

const PROGRAMS = ["xprop", "xwininfo", "xwd"];
const OPTIONS = { env: { LC_ALL: "C" }, timeout: 15_000 };

async function topLevel(cancelSignal?: AbortSignal): Promise<string[]> {
	const { stdout: managed, failed } = await execa("xprop", ["-root", "_NET_CLIENT_LIST"], {
		...OPTIONS,
		cancelSignal,
		reject: false,
	});
	if (failed) throw new Error(`The X display ${process.env.DISPLAY} cannot be opened.`);
	if (managed.includes("#")) return managed.match(/0x[\da-f]+/g) ?? [];
	// Without a window manager, they are the root's children.
	const { stdout } = await execa("xwininfo", ["-root", "-children"], { ...OPTIONS, cancelSignal });
	const root = /0x[\da-f]+/.exec(stdout)?.[0];
	const listed = stdout.match(/(?<=^ +)0x[\da-f]+(?= )/gm) ?? [];
	return [...new Set(listed)].filter((id) => Number(id) !== Number(root));
}

/** A window that has closed since it was listed prints nothing, and is left out. */
async function describe(id: string, cancelSignal?: AbortSignal): Promise<Window[]> {
	const options = { ...OPTIONS, cancelSignal, reject: false };
	// As bytes, so that no title can pass for more output.
	const names = ["_NET_WM_NAME", "WM_NAME"];
	const formats = names.flatMap((name) => ["-f", name, "8x"]);
	const [{ stdout: properties }, { stdout: state }] = await Promise.all([
		execa("xprop", ["-id", id, "-notype", ...formats, ...names, "_NET_WM_WINDOW_TYPE"], options),
		execa("xwininfo", ["-id", id, "-stats"], options),
	]);
	const bytes = /WM_NAME = (.*)/.exec(properties)?.[1]?.split(",").map(Number);
	const isShown = state.match(/Map State: \w+/g)?.at(-1) === "Map State: IsViewable";
	if (!bytes || !isShown || properties.includes("_TYPE_DESKTOP")) return [];
	return [{ id, title: Buffer.from(bytes).toString() }];
}

export const x11: Desktop = {
	async list(signal) {
		if (!process.env.DISPLAY) throw new Error("There is no X display, so there is no window to capture.");
		const absent = PROGRAMS.filter((program) => !findProgram(program));
		if (absent.length > 0) {
			throw new Error(`Capture needs ${absent.join(", ")}. On Debian and Ubuntu, install x11-utils and x11-apps.`);
		}
		const found: Window[] = [];
		for (const id of await topLevel(signal)) found.push(...(await describe(id, signal)));
		return found;
	},
	async capture(id, cancelSignal) {
		const options = {
			...OPTIONS,
			cancelSignal,
			encoding: "buffer",
			maxBuffer: 300e6,
			stripFinalNewline: false,
		} as const;
		const { stdout: xwd } = await execa("xwd", ["-silent", "-nobdrs", "-id", id], options);
		return new Thread<typeof serve>("pixels.ts").once((call) => call.xwdToPng(xwd), cancelSignal);
	},
};
