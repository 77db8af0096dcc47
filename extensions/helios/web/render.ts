// Runs a page's scripts in a browser that has no network of its own: Helios fetches each thing for it.
import type { Route } from "playwright-core";
import { load } from "../../shared/capability.ts";
import type { Connection, LaunchOptions } from "../browser/launch.ts";
import { until } from "../calls.ts";
import type { HeliosSettings } from "../settings.ts";
import type { Fetched, PublicWeb } from "./fetch.ts";

const MOST_REQUESTS = 150;
const QUIET_MS = 5000;
const LONGEST_HTML = 5e6;
const NEEDED = ["document", "script", "xhr", "fetch"];

/** What Playwright does not intercept, such as a socket or WebRTC, finds no host, by name or by number. */
const CUT_OFF: LaunchOptions = {
	headless: true,
	serviceWorkers: "block",
	args: [
		"--host-resolver-rules=MAP * ~NOTFOUND",
		"--no-proxy-server",
		"--webrtc-ip-handling-policy=disable_non_proxied_udp",
		"--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
	],
};

export class Renderer {
	readonly #web: PublicWeb;
	readonly #settings: HeliosSettings;
	#browser: Promise<Connection> | undefined;

	constructor(web: PublicWeb, settings: HeliosSettings) {
		this.#web = web;
		this.#settings = settings;
	}

	/** The page's HTML once its scripts have run. */
	async render(first: Fetched, signal: AbortSignal): Promise<{ html: string; url: string }> {
		this.#browser ??= load(() => import("../browser/launch.ts")).then(({ launch }) => launch(this.#settings, CUT_OFF));
		const page = await (await this.#browser).context.newPage();
		let requests = 0;
		const serve = async (route: Route) => {
			const request = route.request();
			if (request.method() !== "GET" || !NEEDED.includes(request.resourceType())) return route.abort();
			if (++requests > MOST_REQUESTS) return route.abort();
			// To the page, a request that is refused is one that failed.
			const fetched = requests === 1 ? first : await this.#web.get(request.url(), signal).catch(() => undefined);
			if (!fetched) return route.abort();
			const headers = { "content-type": fetched.type, "access-control-allow-origin": "*" };
			return route.fulfill({ status: fetched.status, headers, body: fetched.body });
		};
		try {
			await page.route("**/*", serve);
			await page.goto(first.url, { waitUntil: "domcontentloaded", signal });
			// A page that never falls quiet is read as it stands.
			await Promise.allSettled([page.waitForLoadState("networkidle", { timeout: QUIET_MS, signal })]);
			return { html: (await until(signal, page.content())).slice(0, LONGEST_HTML), url: page.url() };
		} finally {
			await page.unrouteAll({ behavior: "ignoreErrors" });
			await page.close();
		}
	}

	async close(): Promise<void> {
		const [browser] = await Promise.allSettled([this.#browser]);
		if (browser.status === "fulfilled") await browser.value?.close();
	}
}
