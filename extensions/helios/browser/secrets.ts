// What a page holds that the model may not see.
import { setTimeout as sleep } from "node:timers/promises";
import type { Frame, Locator, Page } from "playwright-core";
import { MASK } from "../../shared/mask.ts";
import { oneLine } from "../../shared/text.ts";

/** Guard's, which is on Pi's thread. */
export type AsyncMask = (text: string) => Promise<string>;

const FIELDS = "input, textarea";
const SECRET_FIELDS = [
	"type=password",
	...["password", "one-time-code", "cc-number", "cc-csc"].map((use) => `autocomplete*=${use}`),
]
	.map((attribute) => `input[${attribute} i]`)
	.join();
export const BARE_EDITORS =
	":is(div, span, section, article, body)[contenteditable]:read-write:not([role], :read-write > *)";
const EMPTY_FRAME_MS = 250;

export const isLoaded = (frame: Frame): boolean => frame.url() !== "";

interface PageNode {
	querySelectorAll(selector: string): Iterable<PageNode>;
	children: Iterable<PageNode>;
	shadowRoot?: PageNode | null;
	innerText?: string;
	value?: string;
	title?: unknown;
}
declare const document: PageNode;

/** It runs in the page, and looks into shadow roots too. One such call costs a third of what a locator's does. */
function readFrame(withText: boolean, fields: string, secretFields: string, bareEditors: string) {
	const roots = [document];
	for (const root of roots)
		for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) roots.push(shadowRoot);
	// biome-ignore lint/performance/useDomNodeTextContent: only this keeps lines and cells apart
	const textOf = (root: PageNode) => [...root.children].map((child) => child.innerText);
	const valuesOf = (selector: string) =>
		roots.flatMap((root) => [...root.querySelectorAll(selector)].map(({ value }) => value ?? ""));
	return {
		// An element with that name takes its place.
		title: typeof document.title === "string" ? document.title : undefined,
		values: valuesOf(fields),
		passwords: valuesOf(secretFields),
		hasEditors: valuesOf("[role~=textbox]:not(input, textarea)").length > 0,
		hasBareEditors: valuesOf(bareEditors).length > 0,
		text: withText ? roots.flatMap(textOf).join("\n") : "",
	};
}

/** The parts of `text` that have given way to masks in `masked`. */
function maskedParts(text: string, masked: string): string[] {
	const [before = "", ...kept] = masked.split(MASK).filter((_part, index) => index % 2 === 0);
	let start = before.length;
	return kept.map((after, index) => {
		const end = index === kept.length - 1 ? text.length - after.length : text.indexOf(after, start + 1);
		const part = text.slice(start, end);
		start = end + after.length;
		return part;
	});
}

interface Seen {
	title?: string;
	values: Set<string>;
	/** Whether it has editable elements with the role of a text box, and with no role. */
	hasEditors: boolean;
	hasBareEditors: boolean;
}

export class PageSecrets {
	/** What password fields have held, so that a "show password" switch shows nothing. */
	readonly passwords = new Set<string>();
	readonly #page: Page;
	readonly #mask: AsyncMask;

	constructor(page: Page, mask: AsyncMask) {
		this.#page = page;
		this.#mask = mask;
	}

	async #read(frame: Frame, withText: boolean) {
		const args = JSON.stringify([withText, FIELDS, SECRET_FIELDS, BARE_EDITORS]);
		const reading = frame.evaluate<ReturnType<typeof readFrame>>(`(${readFrame})(...${args})`);
		// A frame that has nothing in it yet does not answer.
		const found = await (isLoaded(frame) ? reading : Promise.race([reading, sleep(EMPTY_FRAME_MS, undefined)]));
		for (const value of found?.passwords.map(oneLine) ?? []) if (value) this.passwords.add(value);
		return found;
	}

	/** The title and what all fields hold, with `passwords` brought up to date. Nothing if a frame went away meanwhile. */
	async look(): Promise<Seen | undefined> {
		const frames = await Promise.all(this.#page.frames().map((frame) => this.#read(frame, false))).catch(
			() => undefined,
		);
		if (!frames) return undefined;
		const values = new Set(frames.flatMap((it) => it?.values.map(oneLine) ?? []));
		const [hasEditors, hasBareEditors] = [frames.some((it) => it?.hasEditors), frames.some((it) => it?.hasBareEditors)];
		return { title: frames[0]?.title, values, hasEditors, hasBareEditors };
	}

	async #coversIn(frame: Frame): Promise<Locator[]> {
		const { text = "", values = [] } = (await this.#read(frame, true)) ?? {};
		const shown = [text, ...values].join("\n");
		const masked = (await this.#mask(shown)).split("\n");
		const secrets = [...new Set(shown.split("\n").flatMap((line, index) => maskedParts(line, masked[index] ?? "")))];
		const isSecret = (value: string) => this.passwords.has(oneLine(value)) || secrets.some((it) => value.includes(it));
		const fields = frame.locator(FIELDS);
		// Among shadow roots, `nth` counts in an order of its own.
		const inOrder = values.some(isSecret)
			? await fields.evaluateAll((all: PageNode[]) => all.map(({ value }) => value ?? ""))
			: [];
		return [
			...inOrder.flatMap((value, index) => (isSecret(value) ? fields.nth(index) : [])),
			...secrets.map((secret) => frame.getByText(secret)),
		];
	}

	/** What a screenshot must paint over: filled password fields, and the smallest elements that show a secret. */
	async covers(): Promise<Locator[]> {
		const inFrame = (frame: Frame) =>
			this.#coversIn(frame).catch((error) => (frame.isDetached() ? [] : Promise.reject(error)));
		return (await Promise.all(this.#page.frames().filter(isLoaded).map(inFrame))).flat();
	}
}
