import type { Page } from "playwright-core";
import { clean, count, shorten } from "../../shared/text.ts";
import type { AsyncMask } from "./secrets.ts";

const MOST_KEPT = 200;
const LONGEST_KEPT = 20_000;
const LONGEST_SHOWN = 600;
const STACK_LINES = 4;
const BUDGET = 8000;

interface Entry {
	text: string;
	isError: boolean;
	times: number;
}

/** A tab's messages, errors and failed requests, since the model last read them. */
export class ConsoleLog {
	#entries: Entry[] = [];
	#dropped = 0;
	#unannounced = 0;

	constructor(page: Page) {
		page.on("console", (message) => {
			const [type, text, { url, lineNumber }] = [message.type(), message.text(), message.location()];
			// The request has an entry of its own, which says more.
			if (text.startsWith("Failed to load resource:")) return;
			const place = url && (type === "error" || type === "warning") ? ` (${url}:${lineNumber + 1})` : "";
			this.#add(`${type}: ${text}${place}`, type === "error" || type === "assert");
		});
		page.on("pageerror", ({ stack, message }) =>
			this.#add(`uncaught: ${(stack || message).split("\n", STACK_LINES).join("\n")}`, true),
		);
		page.on("requestfailed", (request) => {
			const cause = request.failure()?.errorText;
			if (cause !== "net::ERR_ABORTED") this.#add(`failed: ${request.method()} ${request.url()} ${cause}`, true);
		});
		page.on("response", (response) => {
			if (response.status() < 400) return;
			this.#add(`failed: ${response.request().method()} ${response.url()} ${response.status()}`, true);
		});
	}

	#add(whole: string, isError: boolean): void {
		const text = whole.slice(0, LONGEST_KEPT);
		if (isError) this.#unannounced++;
		const same = this.#entries.find((entry) => entry.text === text);
		if (same) same.times++;
		else this.#entries.push({ text, isError, times: 1 });
		if (this.#entries.length > MOST_KEPT) this.#dropOne(this.#entries);
	}

	/** The oldest, but chatter goes before errors. */
	#dropOne(entries: Entry[]): void {
		const chatter = entries.findIndex(({ isError }) => !isError);
		entries.splice(Math.max(chatter, 0), 1);
		this.#dropped++;
	}

	/** Says once that there are new errors. */
	notice(): string | undefined {
		const errors = this.#unannounced;
		this.#unannounced = 0;
		return errors ? `[${count(errors, "new error")}: see console.]` : undefined;
	}

	async read(mask: AsyncMask): Promise<string> {
		this.#unannounced = 0;
		const shown = async (entry: Entry) => ({ ...entry, text: shorten(await mask(clean(entry.text)), LONGEST_SHOWN) });
		const entries = await Promise.all(this.#entries.splice(0).map(shown));
		while (entries.reduce((sum, { text }) => sum + text.length, 0) > BUDGET) this.#dropOne(entries);
		const lines = entries.map(({ text, times }) => (times > 1 ? `${text} (×${times})` : text));
		if (this.#dropped) lines.unshift(`[${count(this.#dropped, "older message")} dropped.]`);
		this.#dropped = 0;
		return lines.join("\n") || "No new messages, errors or failed requests.";
	}
}
