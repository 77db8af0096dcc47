import { type Host, load, takeTurns } from "../../shared/capability.ts";
import { shellPathOf } from "../../shared/programs.ts";
import { refuseInPlanMode } from "../../shared/refusals.ts";
import { openSettings, type Settings } from "../../shared/settings/settings.ts";
import { toolResult } from "../../shared/tool-result.ts";
import { type Image, need, outsideLabel, type Result } from "../calls.ts";
import { askConsent } from "../consent.ts";
import type { AndroidInput } from "../index.ts";
import { pageOf } from "../outline.ts";
import { SETTINGS } from "../settings.ts";
import type { App } from "./app.ts";
import { Sdk } from "./sdk.ts";

const PACKAGE = /^[a-z]\w*(\.[a-z]\w*)+$/i;
const ACTS = ["tap", "fill", "swipe", "back"];

function resultOf(app: App, output: string | Image): Result {
	const label = outsideLabel(app.name);
	if (typeof output === "string") return toolResult(`${label}\n${output}`, app.name);
	return { content: [{ type: "text", text: label }, output], details: { summary: app.name } };
}

/** `helios_android`, and the one emulator of a Pi session. */
export class AndroidTool {
	readonly #host: Host;
	readonly #settings: Settings<typeof SETTINGS>;
	readonly #inTurn = takeTurns();
	#open: { app: App; isOwn: boolean } | undefined;
	#lastReference = 0;

	constructor(host: Host) {
		this.#host = host;
		this.#settings = openSettings(host, SETTINGS);
		host.pi.on("session_shutdown", async () => void (await this.#inTurn(() => this.close())));
	}

	get status(): string {
		if (!this.#open) return "closed";
		const { app, isOwn } = this.#open;
		return `${isOwn ? "Helios's own" : "yours"} · ${app.link.serial} · ${app.name}`;
	}

	async run(input: AndroidInput, cancel?: AbortSignal): Promise<Result> {
		const host = this.#host;
		if (ACTS.includes(input.action)) await refuseInPlanMode(host.bus, `the emulator's ${input.action}`);
		const signal = AbortSignal.any(cancel ? [host.signal, cancel] : [host.signal]);
		return this.#inTurn(() => this.#perform(input, signal));
	}

	async #perform(input: AndroidInput, signal: AbortSignal): Promise<Result> {
		signal.throwIfAborted();
		const sdk = new Sdk(await this.#settings.get(), shellPathOf(this.#host.pi));
		// Guard masks results, but would not know a secret that paging had cut in two.
		const mask = (await this.#host.bus.ask("guard.masker")) ?? String;
		switch (input.action) {
			case "devices": {
				const [running, devices] = await Promise.all([sdk.emulators(), sdk.virtualDevices()]);
				return toolResult(`To start: ${devices.join(", ") || "none"}\nTo attach to: ${running.join(", ") || "none"}`);
			}
			case "packages": {
				const serial = await sdk.emulator(input.device ?? this.#open?.app.link.serial);
				return toolResult(pageOf((await sdk.packages(serial, "users")).join("\n"), input.page));
			}
			case "start":
			case "attach": {
				const app = await this.#connect(sdk, input, signal);
				return resultOf(app, `On ${app.link.serial}:\n${await app.changes(mask, signal)}`);
			}
			case "close":
			case "detach":
				return toolResult(await this.close());
			default:
				if (!this.#open) throw new Error("No emulator is open. Use start or attach.");
				return resultOf(this.#open.app, await this.#open.app.perform(input, mask, signal));
		}
	}

	async #connect(sdk: Sdk, input: AndroidInput, signal: AbortSignal): Promise<App> {
		if (this.#open) throw new Error(`${this.#open.app.name} is open. Use close first.`);
		const name = need(input, "app");
		if (!PACKAGE.test(name)) throw new Error(`"${name}" is not a package name, such as com.example.app.`);
		const isOwn = input.action === "start";
		const device = isOwn ? need(input, "device") : await sdk.emulator(input.device);
		// What is missing is said before the user is asked.
		for (const program of isOwn ? (["emulator", "appium"] as const) : (["appium"] as const)) sdk.path(program);
		if (isOwn && !(await sdk.virtualDevices()).includes(device)) {
			throw new Error(`There is no virtual device "${device}". List them with devices.`);
		}
		const request = {
			title: isOwn ? "Start this emulator?" : "Let the agent use your emulator?",
			subject: `${name} on ${device}`,
			consequence:
				"The agent can see and operate this app, and no other. Appium installs its helper apps on the emulator.",
			label: isOwn ? "Start" : "Attach",
		};
		await askConsent(this.#host, request, signal);
		// Loaded with the rest, their libraries would add up to a stall.
		const { connect } = await load(() => import("./connect.ts"));
		const link = await connect(sdk, isOwn ? { device } : { serial: device }, name, signal);
		const { App } = await load(() => import("./app.ts"));
		this.#open = { app: new App(name, link, () => ++this.#lastReference), isOwn };
		return this.#open.app;
	}

	async close(): Promise<string> {
		const open = this.#open;
		this.#open = undefined;
		await open?.app.link.close();
		if (!open) return "No emulator was open.";
		return open.isOwn ? "The emulator is shut down." : "Detached. The user's emulator goes on running.";
	}
}
