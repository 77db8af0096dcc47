// The programs that Helios uses and never installs.
import { type ExecFileOptions, execFile } from "node:child_process";
import { basename, join } from "node:path";
import { findProgram } from "../shared/programs.ts";
import { oneLine, shorten } from "../shared/text.ts";
import type { HeliosSettings } from "./settings.ts";

const { env } = process;

/** What a program prints. If it fails, the error has its complaint, and not its arguments. */
export function outputOf(program: string, args: string[], options: ExecFileOptions = {}): Promise<Buffer> {
	const limits = { timeout: 30_000, maxBuffer: 300e6, windowsHide: true };
	return new Promise((resolve, reject) => {
		const child = execFile(program, args, { ...limits, ...options, encoding: "buffer" }, (cause, stdout, stderr) => {
			if (!cause) return resolve(stdout);
			const complaint = shorten(oneLine(stderr.toString()), 500) || (cause.killed ? "it took too long" : cause.code);
			reject(new Error(`${basename(program)} failed: ${complaint}`, { cause }));
		});
		child.stdin?.end();
	});
}

const BROWSERS = [
	...["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"],
	...["/Applications", "~/Applications"].flatMap((folder) =>
		["Chromium", "Google Chrome", "Microsoft Edge"].map((name) => `${folder}/${name}.app/Contents/MacOS/${name}`),
	),
	...[env.LOCALAPPDATA, env.PROGRAMFILES, env["PROGRAMFILES(X86)"]].flatMap((folder) =>
		["Chromium/Application/chrome", "Google/Chrome/Application/chrome", "Microsoft/Edge/Application/msedge"].flatMap(
			(program) => (folder ? join(folder, program) : []),
		),
	),
];

export const GET_A_BROWSER = "Install Chromium, Chrome or Edge, or name one with /pylon settings helios.browser.";

export const findBrowser = ({ "helios.browser": named }: HeliosSettings): string | undefined =>
	findProgram(named ? [named] : BROWSERS);

export type AndroidProgram = "adb" | "emulator" | "appium";

export function findAndroidProgram(program: AndroidProgram, settings: HeliosSettings): string | undefined {
	if (program === "appium") return findProgram([settings["helios.appium"] ?? program]);
	const within = (sdk: string) => join(sdk, program === "adb" ? "platform-tools" : "emulator", program);
	const named = settings["helios.androidSdk"];
	if (named) return findProgram([within(named)]);
	const usual = ["~/Android/Sdk", "~/Library/Android/sdk", "~/AppData/Local/Android/Sdk"];
	return findProgram([...[env.ANDROID_HOME ?? [], env.ANDROID_SDK_ROOT ?? [], usual].flat(2).map(within), program]);
}
