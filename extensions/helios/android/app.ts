import { z } from "zod";
import { type Image, need, png, textToType } from "../calls.ts";
import type { AndroidInput } from "../index.ts";
import { changes, findLines, pageOf, References, staleError } from "../outline.ts";
import type { Box, serve } from "../pixels.ts";
import { Thread } from "../thread/thread.ts";
import type { Link } from "./connect.ts";
import { type Element, readScreen, type Screen } from "./screen.ts";

type Mask = (text: string) => string;

/** The key under which WebDriver gives an element's id. */
const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";
const DIRECTIONS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] } as const;
/** Of the box, each way from its middle: well short of the edges, where the system's gestures begin. */
const REACH = 0.3;

function swipe({ left, top, right, bottom }: Box, direction: keyof typeof DIRECTIONS) {
	const [across, down] = DIRECTIONS[direction];
	const move = (share: number, duration: number) => ({
		type: "pointerMove",
		duration,
		x: Math.round(left + (right - left) * (0.5 + across * share)),
		y: Math.round(top + (bottom - top) * (0.5 + down * share)),
	});
	const actions = [
		move(-REACH, 0),
		{ type: "pointerDown", button: 0 },
		move(REACH, 400),
		{ type: "pointerUp", button: 0 },
	];
	return { actions: [{ type: "pointer", id: "finger", parameters: { pointerType: "touch" }, actions }] };
}

/** The one app that the user agreed to. Nothing is read or touched while another is in front. */
export class App {
	readonly name: string;
	readonly link: Link;
	readonly #references: References;
	#seen: string[] | undefined;

	constructor(name: string, link: Link, nextReference: () => number) {
		this.name = name;
		this.link = link;
		this.#references = new References(nextReference);
	}

	async #isInFront(signal: AbortSignal): Promise<boolean> {
		return (
			(await this.link.send("/execute/sync", { script: "mobile: getCurrentPackage", args: [] }, signal)) === this.name
		);
	}

	get #elsewhere(): string {
		return `${this.name} is no longer in front, and Helios stays inside it. Use back to return to it.`;
	}

	async #read(signal: AbortSignal): Promise<Screen | undefined> {
		const xml = z.string().parse(await this.link.send("/source", undefined, signal));
		return (await this.#isInFront(signal)) ? readScreen(xml, this.name, this.#references) : undefined;
	}

	async #screen(signal: AbortSignal): Promise<Screen> {
		const screen = await this.#read(signal);
		if (!screen) throw new Error(this.#elsewhere);
		return screen;
	}

	#element({ elements }: Screen, reference: string): Element {
		const element = elements.get(this.#references.keyOf(reference) ?? "");
		if (!element) throw staleError(reference);
		return element;
	}

	async changes(mask: Mask, signal: AbortSignal): Promise<string> {
		const before = this.#seen;
		this.#seen = (await this.#read(signal))?.lines.map(mask);
		return this.#seen ? changes(before, this.#seen) : this.#elsewhere;
	}

	async perform(input: AndroidInput, mask: Mask, signal: AbortSignal): Promise<string | Image> {
		const send = (path: string, body?: object) => this.link.send(path, body, signal);
		if (input.action === "back") {
			if (await this.#isInFront(signal)) await send("/back", {});
			else await send("/execute/sync", { script: "mobile: activateApp", args: [{ appId: this.name }] });
			return this.changes(mask, signal);
		}
		const screen = await this.#screen(signal);
		if (input.action === "find") return findLines(screen.lines.map(mask), need(input, "text"));
		if (input.action === "snapshot") {
			this.#seen = screen.lines.map(mask);
			return pageOf(this.#seen.join("\n"), input.page);
		}
		if (input.action === "screenshot") {
			const picture = Buffer.from(z.string().parse(await send("/screenshot")), "base64");
			// The screen may have changed while the picture was taken.
			const boxes = [screen, await this.#screen(signal)].flatMap(({ fields, texts }) => [
				...fields,
				...texts.flatMap(({ box, text }) => (mask(text) === text ? [] : box)),
			]);
			if (boxes.length === 0) return png(picture);
			return png(await new Thread<typeof serve>("pixels.ts").once((call) => call.cover(picture, boxes), signal));
		}
		if (input.action === "swipe") {
			const box = input.ref ? this.#element(screen, input.ref).box : screen.box;
			if (!box) throw new Error(`${this.name} shows nothing to swipe.`);
			await send("/actions", swipe(box, need(input, "direction")));
			return this.changes(mask, signal);
		}
		const { xpath, isField } = this.#element(screen, need(input, "ref"));
		const text = input.action === "fill" ? textToType(input) : undefined;
		if (text !== undefined && !isField) throw new Error(`${input.ref} is not a field.`);
		const found = z.object({ [ELEMENT]: z.string() }).parse(await send("/element", { using: "xpath", value: xpath }));
		const element = `/element/${encodeURIComponent(found[ELEMENT])}`;
		await send(`${element}/${text === undefined ? "click" : "clear"}`, {});
		if (text) await send(`${element}/value`, { text });
		return this.changes(mask, signal);
	}
}
