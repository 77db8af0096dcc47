import { defineTool } from "@earendil-works/pi-coding-agent";
import { type Static, Type } from "typebox";
import { capability, load, once } from "../shared/capability.ts";

const text = (description?: string) => Type.Optional(Type.String({ description }));
const whole = (description: string, maximum?: number) =>
	Type.Optional(Type.Integer({ description, minimum: 1, ...(maximum && { maximum }) }));
const flag = (description: string) => Type.Optional(Type.Boolean({ description }));
const STRING = { type: "string" };

const STEP = Type.Object({
	// biome-ignore format: a line for each kind of action
	action: Type.Enum([
		"start", "attach", "close", "detach", "navigate", "back", "forward", "reload", "tabs",
		"snapshot", "find", "screenshot", "console", "wait",
		"click", "fill", "press", "hover", "select", "check", "dialog",
	], STRING),
	url: text("start, navigate; tabs: opens one"),
	ref: text("An element, such as e12"),
	text: text("To fill, find or wait for; the key to press; the option to select; a prompt's answer"),
	off: flag("check: uncheck. dialog: dismiss. wait: until the text is gone"),
	page: whole("snapshot"),
	tab: whole("tabs: switch to it. close: only that tab"),
	seconds: whole("wait", 60),
	full: flag("screenshot: the whole page"),
	port: whole("attach: the debugging port of the user's browser", 65_535),
});
const BROWSER = Type.Object({
	...STEP.properties,
	next: Type.Optional(Type.Array(STEP, { description: "More actions, run in order", maxItems: 25 })),
});
const ANDROID = Type.Object({
	// biome-ignore format: a line for each kind of action
	action: Type.Enum([
		"devices", "packages", "start", "attach", "close", "detach",
		"snapshot", "find", "screenshot", "tap", "fill", "swipe", "back",
	], STRING),
	device: text("start: a virtual device. attach, packages: a serial"),
	app: text("start, attach: the package to work in"),
	ref: text("An element, such as e12"),
	text: text("To fill or find"),
	direction: Type.Optional(Type.Enum(["up", "down", "left", "right"], { ...STRING, description: "Of the finger" })),
	page: whole("snapshot"),
});
export type Step = Static<typeof STEP>;
export type BrowserInput = Static<typeof BROWSER>;
export type AndroidInput = Static<typeof ANDROID>;

export default capability(async (host) => {
	const { pi, bus } = host;
	const browser = once(async () => new (await load(() => import("./browser/tool.ts"))).BrowserTool(host));
	const android = once(async () => new (await load(() => import("./android/tool.ts"))).AndroidTool(host));

	pi.registerTool({
		name: "helios_browser",
		label: "Browser",
		description:
			"Drive a real browser. start opens a throwaway one; attach joins the user's. Snapshots show links as [text](e1) and controls as [role name e2]; find gives any text a reference. Actions return what changed. console lists messages, errors and failed requests.",
		parameters: BROWSER,
		exposure: "deferred",
		execute: async (_id, input, signal) => (await browser()).run(input, signal),
	});
	pi.registerTool({
		name: "helios_capture",
		label: "Capture",
		description: "Screenshot one desktop window, once the user confirms.",
		parameters: Type.Object({ title: Type.String({ description: "Its title, or a part that only it has" }) }),
		exposure: "deferred",
		annotations: { readOnlyHint: true },
		execute: async (_id, { title }, signal) =>
			(await load(() => import("./capture/tool.ts"))).captureWindow(host, title, signal),
	});
	pi.registerTool({
		name: "helios_android",
		label: "Android",
		description:
			"Drive one app in an Android emulator. List devices and packages, then start or attach, which the user confirms. Actions return what changed.",
		parameters: ANDROID,
		exposure: "deferred",
		execute: async (_id, input, signal) => (await android()).run(input, signal),
	});
	host.command("helios", "The agent's browser and emulator", async () =>
		(await load(() => import("./command.ts"))).heliosCommand(host, await browser(), await android()),
	);
	bus.answer("plan.selfGuarded.helios_browser", () => true);
	bus.answer("plan.selfGuarded.helios_android", () => true);
	bus.answer("describe.helios", async () => (await load(() => import("./describe.ts"))).describeHelios(host));

	// As one of Scout's tools, it is offered only while Scout is on and has a model.
	const hub = await bus.ask("children.hub");
	const scout = hub?.members.find(({ name }) => name === "scout");
	if (!hub || !scout) return;
	const webScout = defineTool({
		name: "web_scout",
		label: "Web Scout",
		description:
			"Have a cheap agent research the public web and report with cited addresses. It sees only the task, so put nothing private in it.",
		parameters: Type.Object({
			task: Type.String(),
			startUrls: Type.Optional(Type.Array(Type.String(), { maxItems: 10 })),
		}),
		exposure: "deferred",
		annotations: { readOnlyHint: true },
		execute: async (_id, input, signal) =>
			(await load(() => import("./web/scout.ts"))).scoutWeb(host, await hub.open(), input, signal),
	});
	hub.members.push({ ...scout, host, tools: [webScout] });
});
