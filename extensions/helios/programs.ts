// The programs that Helios uses and never installs.
import { type ExecFileOptions, execFile } from "node:child_process";
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, join } from "node:path";
import { oneLine, shorten } from "../shared/text.ts";
import type { HeliosSettings } from "./settings.ts";

const { env, platform } = process;

/** The first of these names or paths that exists. Relative folders on PATH would be the project's, and are skipped. */
export function findProgram(...names: string[]): string | undefined {
	const folders = (env.PATH ?? "").split(delimiter).filter(isAbsolute);
	return names
		.map((name) => name.replace(/^~(?=[/\\])/, homedir))
		.flatMap((name) => (isAbsolute(name) ? name : folders.map((folder) => join(folder, name))))
		.flatMap((path) => (platform === "win32" ? [`${path}.exe`, path] : path))
		.find(isFile);
}

function isFile(path: string): boolean {
	try {
		return statSync(path).isFile();
	} catch {
		// Missing, or in a folder that may not be read.
		return false;
	}
}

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
	named ? findProgram(named) : findProgram(...BROWSERS);

export type AndroidProgram = "adb" | "emulator" | "appium";

export function findAndroidProgram(program: AndroidProgram, settings: HeliosSettings): string | undefined {
	if (program === "appium") return findProgram(settings["helios.appium"] ?? program);
	const within = (sdk: string) => join(sdk, program === "adb" ? "platform-tools" : "emulator", program);
	const named = settings["helios.androidSdk"];
	if (named) return findProgram(within(named));
	const usual = ["~/Android/Sdk", "~/Library/Android/sdk", "~/AppData/Local/Android/Sdk"];
	return findProgram(...[env.ANDROID_HOME ?? [], env.ANDROID_SDK_ROOT ?? [], usual].flat(2).map(within), program);
}
