import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type BrowserContext, type BrowserType, chromium } from "playwright-core";
import { messageOf } from "../../shared/text.ts";
import { jsonRequest } from "../json-request.ts";
import { findBrowser, GET_A_BROWSER } from "../programs.ts";
import type { HeliosSettings } from "../settings.ts";

export interface Connection {
	context: BrowserContext;
	close(): Promise<void>;
}

export type LaunchOptions = NonNullable<Parameters<BrowserType["launchPersistentContext"]>[1]>;

/**
 * However Pi ends, its pipes close. That ends the browser, and has this script remove the profile: more than once,
 * since the browser writes to it as it goes.
 */
const SWEEPER = `process.stdin.resume().on("close", () => {
	const sweep = () => fs.rm(process.argv[1], { recursive: true, force: true, maxRetries: 5 }, () => {});
	for (const second of [1, 2, 3, 4, 5]) setTimeout(sweep, second * 1000);
})`;
/** Chromium's socket lies about 65 characters below it, and a socket's whole path may have 104. */
const LONGEST_TEMP = 36;

const tempFolder = () => (process.platform === "win32" || tmpdir().length <= LONGEST_TEMP ? tmpdir() : "/tmp");

function explain(error: unknown): Error {
	const message = messageOf(error);
	const hint = /XServer|X server|\$DISPLAY/.test(message)
		? "there is no display for its window. Use /helios hide."
		: /sandboxing failed|No usable sandbox/.test(message) &&
			"this system does not allow its sandbox. The user can turn that off with /pylon settings helios.sandbox false.";
	return new Error(`The browser did not start: ${hint || message.split("\n")[0]}`, { cause: error });
}

/** A browser of Helios's own, with a profile that lasts only as long as it does. */
export async function launch(settings: HeliosSettings, options: LaunchOptions = {}): Promise<Connection> {
	const executablePath = findBrowser(settings);
	if (!executablePath) throw new Error(`${settings["helios.browser"] ?? "A browser"} was not found. ${GET_A_BROWSER}`);
	const folder = await mkdtemp(join(tempFolder(), "pylon-browser-"));
	const sweeper = spawn(process.execPath, ["-e", SWEEPER, folder], {
		// Windows would keep the project's folder from being moved, and the project's NODE_OPTIONS are not for this.
		cwd: tempFolder(),
		env: { ...process.env, NODE_OPTIONS: "" },
		detached: true,
		windowsHide: true,
		stdio: ["pipe", "ignore", "ignore"],
	});
	await once(sweeper, "spawn");
	const exited = once(sweeper, "exit");
	async function sweep() {
		await rm(folder, { recursive: true, force: true, maxRetries: 5 });
		sweeper.kill();
		// Nothing else would reap it once this thread has ended.
		await exited;
	}
	try {
		const context = await chromium.launchPersistentContext(join(folder, "profile"), {
			executablePath,
			headless: !settings["helios.visible"],
			// Chromium has no sandbox for root.
			chromiumSandbox: settings["helios.sandbox"] && process.getuid?.() !== 0,
			artifactsDir: join(folder, "artifacts"),
			env: { ...process.env, TMPDIR: folder },
			acceptDownloads: false,
			// Signals are Pi's to handle.
			handleSIGINT: false,
			handleSIGTERM: false,
			handleSIGHUP: false,
			...options,
			args: ["--disable-quic", ...(options.args ?? [])],
		});
		return { context, close: () => context.close().finally(sweep) };
	} catch (error) {
		await sweep();
		throw explain(error);
	}
}

/** The user's browser. Closing the connection leaves it running. */
export async function attach(port: number): Promise<Connection> {
	const version = await jsonRequest(`http://127.0.0.1:${port}/json/version`).catch((cause) => {
		const fix = `The user must start it with --remote-debugging-port=${port} and a --user-data-dir.`;
		throw new Error(`No browser answers on port ${port}. ${fix}`, { cause });
	});
	// Only the path is taken from the answer, so that the connection stays on this port of this computer.
	const path = URL.parse(String(Object(version.body).webSocketDebuggerUrl))?.pathname;
	if (!path?.startsWith("/")) throw new Error(`What answers on port ${port} is not a browser's debugging endpoint.`);
	const browser = await chromium.connectOverCDP(`ws://127.0.0.1:${port}${path}`, { noDefaults: true });
	const [context] = browser.contexts() as [BrowserContext];
	return { context, close: () => browser.close() };
}
