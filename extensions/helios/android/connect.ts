// Starts what a session needs, and knows how to stop exactly that.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { z } from "zod";
import { jsonRequest } from "../json-request.ts";
import type { Sdk } from "./sdk.ts";

const SECONDS = { boot: 180, appium: 60, session: 180, command: 60, farewell: 10 };
/** The console ports by which adb finds emulators. Each also takes the port above it. */
const EMULATOR_PORTS = Array.from({ length: 16 }, (_, index) => 5584 - 2 * index);

/** Sends a W3C WebDriver command of the session, and returns its value. */
export type Send = (path: string, body?: object, signal?: AbortSignal) => Promise<unknown>;

export interface Link {
	serial: string;
	send: Send;
	close(): Promise<void>;
}

type Undo = (step: () => Promise<unknown>) => void;

const Answer = z.object({ value: z.unknown() });

async function command(url: string, options: Parameters<typeof jsonRequest>[1]): Promise<unknown> {
	const { status, body } = await jsonRequest(url, options);
	const value = Answer.safeParse(body).data?.value;
	if (status === 200) return value;
	throw new Error(`Appium: ${String(Object(value).message ?? `status ${status}`).split("\n")[0]}`);
}

/** Port 0 stands for any. */
async function freePort(wanted: number): Promise<number | undefined> {
	const server = createServer().listen(wanted, "127.0.0.1");
	const [listening] = await Promise.allSettled([once(server, "listening")]);
	if (listening.status === "rejected") return undefined;
	const { port } = server.address() as AddressInfo;
	await once(server.close(), "close");
	return port;
}

async function boot(sdk: Sdk, device: string, undo: Undo, signal: AbortSignal): Promise<string> {
	const running = await sdk.emulators();
	for (const port of EMULATOR_PORTS) {
		const serial = `emulator-${port}`;
		if (running.includes(serial) || !(await freePort(port)) || !(await freePort(port + 1))) continue;
		const window = sdk.settings["helios.visible"] ? [] : ["-no-window"];
		// Without a snapshot to save, being ended abruptly cannot damage one.
		const emulator = sdk.start("emulator", ["-avd", device, "-port", String(port), "-no-snapshot-save", ...window]);
		undo(() => emulator.stop());
		await emulator.ready(async () => (await sdk.property(serial, "sys.boot_completed")) === "1", SECONDS.boot, signal);
		undo(async () => {
			if (!emulator.isRunning()) return;
			await sdk.shutDown(serial);
			await emulator.stop(SECONDS.farewell * 1000);
		});
		return serial;
	}
	throw new Error("Every port for an emulator is taken.");
}

async function openDriver(sdk: Sdk, serial: string, undo: Undo, signal: AbortSignal): Promise<Send> {
	// Appium has no login, so its path is one that a web page cannot guess.
	const [port, path] = [String(await freePort(0)), `/${randomUUID()}`];
	const base = `http://127.0.0.1:${port}${path}`;
	const appium = sdk.start("appium", [
		"--address",
		"127.0.0.1",
		"--port",
		port,
		"--base-path",
		path,
		"--log-level",
		"error",
	]);
	undo(() => appium.stop());
	await appium.ready(
		async () => (await jsonRequest(`${base}/status`, { signal })).status === 200,
		SECONDS.appium,
		signal,
	);
	const alwaysMatch = {
		platformName: "Android",
		"appium:automationName": "UiAutomator2",
		"appium:udid": serial,
		"appium:noReset": true,
		"appium:newCommandTimeout": 0,
	};
	const body = { capabilities: { alwaysMatch, firstMatch: [{}] } };
	const created = await command(`${base}/session`, { method: "POST", body, signal, seconds: SECONDS.session });
	const session = `${base}/session/${z.object({ sessionId: z.string() }).parse(created).sessionId}`;
	undo(() => command(session, { method: "DELETE", seconds: SECONDS.farewell }));
	return (path, body, signal) =>
		command(session + path, { method: body ? "POST" : "GET", body, signal, seconds: SECONDS.command });
}

/** Boots `target.device`, or joins `target.serial`, and brings `app` to the front. */
export async function connect(
	sdk: Sdk,
	target: { device: string } | { serial: string },
	app: string,
	signal: AbortSignal,
): Promise<Link> {
	const steps: (() => Promise<unknown>)[] = [];
	const undo: Undo = (step) => steps.unshift(step);
	async function close() {
		// A polite step fails if its program has died, and the one after it ends whatever is left.
		for (const step of steps.splice(0)) await Promise.allSettled([step()]);
	}
	try {
		const serial = "serial" in target ? target.serial : await boot(sdk, target.device, undo, signal);
		if (!(await sdk.packages(serial, "all")).includes(app)) {
			throw new Error(
				`${app} is not installed there. The user's apps: ${(await sdk.packages(serial, "users")).join(", ") || "none"}.`,
			);
		}
		const send = await openDriver(sdk, serial, undo, signal);
		await send("/execute/sync", { script: "mobile: activateApp", args: [{ appId: app }] }, signal);
		return { serial, send, close };
	} catch (error) {
		await close();
		throw error;
	}
}
