// The actions on one page.
import { setTimeout as sleep } from "node:timers/promises";
import type { Locator } from "playwright-core";
import { type Image, need, png, textToType } from "../calls.ts";
import type { Step } from "../index.ts";
import type { ElementAction, Tab } from "./tab.ts";

const TALLEST_SCREENSHOT = 4000;
const WAIT_SECONDS = 10;

const KEYS = new Map([
	...Object.entries({ ctrl: "Control", cmd: "Meta", command: "Meta", option: "Alt", esc: "Escape", return: "Enter" }),
	...["Up", "Down", "Left", "Right"].map((way) => [way.toLowerCase(), `Arrow${way}`] as const),
]);

interface Scene {
	tab: Tab;
	step: Step;
	signal: AbortSignal;
}

const onTarget = <Value>({ tab, step, signal }: Scene, act: ElementAction<Value>) =>
	tab.onElement(need(step, "ref"), signal, act);

/** Playwright knows `Control+a` and `ArrowDown`, and not `ctrl+a` or `down`. */
const keyName = (typed: string): string =>
	typed.replace(/[a-z]\w+/gi, (word) => KEYS.get(word.toLowerCase()) ?? word.charAt(0).toUpperCase() + word.slice(1));

async function travel({ tab: { page }, signal }: Scene, way: "goBack" | "goForward") {
	const from = page.url();
	if (!(await page[way]({ signal })) && page.url() === from) throw new Error("The history ends here.");
}

/** After these, the model is told what changed. */
export const MOVES: Partial<Record<Step["action"], (scene: Scene) => Promise<unknown>>> = {
	back: (scene) => travel(scene, "goBack"),
	forward: (scene) => travel(scene, "goForward"),
	reload: ({ tab, signal }) => tab.page.reload({ signal }),
	click: (scene) => onTarget(scene, (element, options) => element.click(options)),
	hover: (scene) => onTarget(scene, (element, options) => element.hover(options)),
	fill: (scene) => onTarget(scene, (element, options) => element.fill(textToType(scene.step), options)),
	select: (scene) => onTarget(scene, (element, options) => element.selectOption(need(scene.step, "text"), options)),
	check: (scene) => onTarget(scene, (element, options) => element.setChecked(!scene.step.off, options)),
	async press(scene) {
		const key = keyName(need(scene.step, "text"));
		if (!scene.step.ref) return scene.tab.page.keyboard.press(key);
		return onTarget(scene, (element, options) => element.press(key, options));
	},
	async wait({ tab, step: { text, off, seconds }, signal }) {
		if (!text) return sleep((seconds ?? 1) * 1000, undefined, { signal });
		const shown = tab.page.getByText(text).filter({ visible: true }).first();
		await shown.waitFor({ state: off ? "detached" : "visible", timeout: (seconds ?? WAIT_SECONDS) * 1000, signal });
	},
};

function takePicture(scene: Scene, mask: Locator[] = []): Promise<Buffer> {
	const { tab, step, signal } = scene;
	const options = { scale: "css", timeout: 20_000, signal, mask, maskColor: "grey" } as const;
	if (step.ref) return onTarget(scene, (element, own) => element.screenshot({ ...options, ...own }));
	const clip = { x: 0, y: 0, width: TALLEST_SCREENSHOT, height: TALLEST_SCREENSHOT };
	return tab.page.screenshot({ ...options, ...(step.full && { fullPage: true, clip }) });
}

/** Most pages show no secret, so the picture is taken while they are looked for. */
async function screenshot(scene: Scene): Promise<Image> {
	await scene.tab.settle();
	const [plain, covers] = await Promise.all([takePicture(scene), scene.tab.secrets.covers()]);
	return png(covers.length > 0 ? await takePicture(scene, covers) : plain);
}

export const READINGS: Partial<Record<Step["action"], (scene: Scene) => Promise<string | Image>>> = {
	snapshot: ({ tab, step }) => tab.snapshot(step.page),
	find: ({ tab, step }) => tab.find(need(step, "text")),
	screenshot,
};
