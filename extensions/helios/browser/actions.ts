// The actions on one page.
import { setTimeout as sleep } from "node:timers/promises";
import { type Image, need, png, textToType } from "../calls.ts";
import type { Step } from "../index.ts";
import type { Tab } from "./tab.ts";

const TALLEST_SCREENSHOT = 4000;
const WAIT_SECONDS = 10;

interface Scene {
	tab: Tab;
	step: Step;
	signal: AbortSignal;
}

const target = ({ tab, step }: Scene) => tab.element(need(step, "ref"));

async function travel({ tab: { page }, signal }: Scene, way: "goBack" | "goForward") {
	const from = page.url();
	if (!(await page[way]({ signal })) && page.url() === from) throw new Error("The history ends here.");
}

/** After these, the model is told what changed. */
export const MOVES: Partial<Record<Step["action"], (scene: Scene) => Promise<unknown>>> = {
	back: (scene) => travel(scene, "goBack"),
	forward: (scene) => travel(scene, "goForward"),
	reload: ({ tab, signal }) => tab.page.reload({ signal }),
	click: async (scene) => (await target(scene)).click({ signal: scene.signal }),
	hover: async (scene) => (await target(scene)).hover({ signal: scene.signal }),
	fill: async (scene) => (await target(scene)).fill(textToType(scene.step), { signal: scene.signal }),
	select: async (scene) => (await target(scene)).selectOption(need(scene.step, "text"), { signal: scene.signal }),
	check: async (scene) => (await target(scene)).setChecked(!scene.step.off, { signal: scene.signal }),
	async press(scene) {
		const key = need(scene.step, "text");
		await (scene.step.ref
			? (await target(scene)).press(key, { signal: scene.signal })
			: scene.tab.page.keyboard.press(key));
	},
	async wait({ tab, step: { text, off, seconds }, signal }) {
		if (!text) return sleep((seconds ?? 1) * 1000, undefined, { signal });
		const shown = tab.page.getByText(text).filter({ visible: true }).first();
		await shown.waitFor({ state: off ? "detached" : "visible", timeout: (seconds ?? WAIT_SECONDS) * 1000, signal });
	},
};

async function screenshot(scene: Scene): Promise<Image> {
	const { tab, step, signal } = scene;
	await tab.settle();
	const options = {
		scale: "css",
		timeout: 20_000,
		signal,
		mask: await tab.secrets.covers(),
		maskColor: "grey",
	} as const;
	if (step.ref) return png(await (await target(scene)).screenshot(options));
	const clip = { x: 0, y: 0, width: TALLEST_SCREENSHOT, height: TALLEST_SCREENSHOT };
	return png(await tab.page.screenshot({ ...options, ...(step.full && { fullPage: true, clip }) }));
}

export const READINGS: Partial<Record<Step["action"], (scene: Scene) => Promise<string | Image>>> = {
	snapshot: ({ tab, step }) => tab.snapshot(step.page),
	find: ({ tab, step }) => tab.find(need(step, "text")),
	screenshot,
};
