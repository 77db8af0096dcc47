// X11, through xprop, xwininfo and xwd. They are given a window's number, never its title.

import { findProgram } from "../../shared/programs.ts";
import type { serve } from "../pixels.ts";
import { outputOf } from "../programs.ts";
import { Thread } from "../thread/thread.ts";
import type { Desktop, Window } from "./tool.ts";

const PROGRAMS = ["xprop", "xwininfo", "xwd"];

const run = (program: string, args: string[], signal?: AbortSignal) =>
	outputOf(findProgram([program]) ?? program, args, { env: { ...process.env, LC_ALL: "C" }, signal });

async function topLevel(signal?: AbortSignal): Promise<string[]> {
	const managed = await run("xprop", ["-root", "_NET_CLIENT_LIST"], signal).then(String, (cause) => {
		throw new Error(`The X display ${process.env.DISPLAY} cannot be opened.`, { cause });
	});
	if (managed.includes("#")) return managed.match(/0x[\da-f]+/g) ?? [];
	// Without a window manager, they are the root's children.
	const tree = String(await run("xwininfo", ["-root", "-children"], signal));
	const root = /0x[\da-f]+/.exec(tree)?.[0];
	const listed = tree.match(/(?<=^ +)0x[\da-f]+(?= )/gm) ?? [];
	return [...new Set(listed)].filter((id) => Number(id) !== Number(root));
}

/** A window that has closed since it was listed cannot be asked, and is left out. */
async function describe(id: string, signal?: AbortSignal): Promise<Window[]> {
	// As bytes, so that no title can pass for more output.
	const names = ["_NET_WM_NAME", "WM_NAME"];
	const formats = names.flatMap((name) => ["-f", name, "8x"]);
	const [properties, state] = await Promise.all([
		run("xprop", ["-id", id, "-notype", ...formats, ...names, "_NET_WM_WINDOW_TYPE"], signal).then(String, () => ""),
		run("xwininfo", ["-id", id, "-stats"], signal).then(String, () => ""),
	]);
	const bytes = /WM_NAME = (.*)/.exec(properties)?.[1]?.split(",").map(Number);
	const isShown = state.match(/Map State: \w+/g)?.at(-1) === "Map State: IsViewable";
	if (!bytes || !isShown || properties.includes("_TYPE_DESKTOP")) return [];
	return [{ id, title: Buffer.from(bytes).toString() }];
}

export const x11: Desktop = {
	async list(signal) {
		if (!process.env.DISPLAY) throw new Error("There is no X display, so there is no window to capture.");
		const absent = PROGRAMS.filter((program) => !findProgram([program]));
		if (absent.length > 0) {
			throw new Error(`Capture needs ${absent.join(", ")}. On Debian and Ubuntu, install x11-utils and x11-apps.`);
		}
		const found: Window[] = [];
		for (const id of await topLevel(signal)) found.push(...(await describe(id, signal)));
		return found;
	},
	async capture(id, signal) {
		const xwd = await run("xwd", ["-silent", "-nobdrs", "-id", id], signal);
		return new Thread<typeof serve>("pixels.ts").once((call) => call.xwdToPng(xwd), signal);
	},
};
