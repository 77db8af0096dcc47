// The user's Android tools. Every command is fixed here: the model supplies only names, and those are checked.

import { homedir } from "node:os";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runProcessTree } from "../../shared/process-tree.ts";
import { quote } from "../../shared/shell-quote.ts";
import { clean, messageOf } from "../../shared/text.ts";
import { type AndroidProgram, findAndroidProgram, outputOf } from "../programs.ts";
import type { HeliosSettings } from "../settings.ts";

const POLL_MS = 250;
const FIXES: Record<AndroidProgram, string> = {
	adb: "Install the Android SDK's platform tools, or set helios.androidSdk.",
	emulator: "Install the Android SDK's emulator, or set helios.androidSdk.",
	appium: "Install it with `npm install -g appium && appium driver install uiautomator2`, or set helios.appium.",
};

/** A program that Helios started. It ends with Pi, however Pi ends. */
export interface Started {
	/** Resolves once `isReady` says so, and rejects if the program ends or time runs out first. */
	ready(isReady: () => Promise<boolean>, seconds: number, signal: AbortSignal): Promise<void>;
	isRunning(): boolean;
	/** Gives it `graceMs` to end by itself. */
	stop(graceMs?: number): Promise<void>;
}

export class Sdk {
	readonly settings: HeliosSettings;
	readonly #shellPath: string | undefined;

	constructor(settings: HeliosSettings, shellPath: string | undefined) {
		this.settings = settings;
		this.#shellPath = shellPath;
	}

	path(program: AndroidProgram): string {
		const path = findAndroidProgram(program, this.settings);
		if (!path) throw new Error(`${program} was not found. ${FIXES[program]}`);
		return path;
	}

	async #lines(program: AndroidProgram, ...args: string[]): Promise<string[]> {
		const output = await outputOf(this.path(program), args);
		return output
			.toString()
			.split("\n")
			.map((line) => line.trim());
	}

	async virtualDevices(): Promise<string[]> {
		if (!findAndroidProgram("emulator", this.settings)) return [];
		return (await this.#lines("emulator", "-list-avds")).filter((line) => /^\w[\w.-]*$/.test(line));
	}

	/** Physical devices are never listed. */
	async emulators(): Promise<string[]> {
		return (await this.#lines("adb", "devices")).flatMap((line) => /^(emulator-\d+)\s+device$/.exec(line)?.[1] ?? []);
	}

	async property(serial: string, name: "sys.boot_completed" | `ro.${"kernel" | "boot"}.qemu`): Promise<string> {
		return (await this.#lines("adb", "-s", serial, "shell", "getprop", name)).join("");
	}

	/** The emulator that is named, or else the only one. The device itself has to say that it is one. */
	async emulator(named: string | undefined): Promise<string> {
		const running = await this.emulators();
		const serial = named ?? (running.length === 1 ? running[0] : undefined);
		const isEmulator =
			serial &&
			running.includes(serial) &&
			((await this.property(serial, "ro.boot.qemu")) === "1" ||
				(await this.property(serial, "ro.kernel.qemu")) === "1");
		if (isEmulator) return serial;
		const problem = serial ? `${serial} is not a running emulator, and physical devices are refused` : "Name a device";
		throw new Error(`${problem}. Running: ${running.join(", ") || "none"}.`);
	}

	async packages(serial: string, which: "all" | "users"): Promise<string[]> {
		const lines = await this.#lines(
			"adb",
			"-s",
			serial,
			"shell",
			"pm",
			"list",
			"packages",
			...(which === "users" ? ["-3"] : []),
		);
		return lines.flatMap((line) => /^package:([\w.]+)$/.exec(line)?.[1] ?? []).sort();
	}

	async shutDown(serial: string): Promise<void> {
		await this.#lines("adb", "-s", serial, "emu", "kill");
	}

	start(program: "emulator" | "appium", args: string[]): Started {
		const life = new AbortController();
		// Appium finds adb by this variable alone.
		const tools = dirname(this.path("adb"));
		const sdk = tools.endsWith("platform-tools") ? [`ANDROID_HOME=${quote(dirname(tools))}`] : [];
		let [output, hasEnded] = ["", false];
		const onOutput = (text: string) => {
			output = (output + text).slice(-1000);
		};
		// Git Bash would turn an argument that starts with a slash into a Windows path.
		const verbatim = `MSYS2_ARG_CONV_EXCL=${quote(args.filter((it) => it.startsWith("/")).join(";"))}`;
		const command = [...sdk, verbatim, ...[this.path(program), ...args].map(quote)].join(" ");
		// Not in the project, whose Appium configuration could load code.
		const ended = runProcessTree(command, { cwd: homedir(), shellPath: this.#shellPath, signal: life.signal, onOutput })
			.catch((error) => onOutput(messageOf(error)))
			.finally(() => {
				hasEnded = true;
			});
		return {
			async ready(isReady, seconds, signal) {
				const deadline = performance.now() + seconds * 1000;
				// While it starts, asking it fails.
				while (!(await isReady().catch(() => false))) {
					const problem = hasEnded ? "ended" : performance.now() > deadline && `is not ready after ${seconds} seconds`;
					if (problem) throw new Error(`${program} ${problem}: ${clean(output).trim()}`);
					await sleep(POLL_MS, undefined, { signal });
				}
			},
			isRunning: () => !hasEnded,
			async stop(graceMs = 0) {
				await Promise.race([ended, sleep(graceMs, undefined, { ref: false })]);
				life.abort();
				await ended;
			},
		};
	}
}
