import { capability, load, once } from "../shared/capability.ts";
import type { Screen } from "./screen.ts";

export default capability(async (host) => {
	const { pi, bus } = host;
	// Pi can draw the transcript before `session_start`, and its renderers cannot wait for an import.
	const screen: Screen | undefined = process.stdout.isTTY
		? await (await load(() => import("./screen.ts"))).createScreen(host)
		: undefined;
	const queue = once(async () => (await load(() => import("./dialogs/queue.ts"))).createDialogQueue(host, screen));

	bus.answer("ui.dialog", async (dialog, signal) => ({ reply: await (await queue())(dialog, signal) }));
	bus.answer("describe.focus", async () => ({
		about: "The interface",
		settings: (await load(() => import("./settings.ts"))).FOCUS_SETTINGS,
	}));
	host.command("ui", "Density, theme and bell", async () => (await load(() => import("./command.ts"))).uiCommand(host));
	if (!screen) return;

	bus.answer("ui.draws", () => screen.draws());
	bus.answer("ui.widget", (key, view) => screen.setWidget(key, view));
	bus.subscribe("ui.status", ({ key, tone }) => screen.setTone(key, tone));
	bus.subscribe("settings.changed", ({ key }) => key.startsWith("ui.") && screen.applySettings());
	pi.on("session_start", () => screen.applySettings());
	pi.on("session_tree", () => screen.applySettings());
	pi.on("agent_settled", ({ aborted }) => void (aborted || screen.ring()));
});
