import { existsSync } from "node:fs";
import type { Theme } from "@earendil-works/pi-coding-agent";
import type { Component, TUI } from "@earendil-works/pi-tui";
import { type Host, load, once } from "../shared/capability.ts";
import { defaultsOf, openSettings } from "../shared/settings/settings.ts";
import { storePath } from "../shared/store-path.ts";
import { plainText } from "../shared/ui/plain-text.ts";
import { plainWidget, REPORT_ENTRY } from "../shared/ui/show.ts";
import type { Report, Tone } from "../shared/ui/views.ts";
import { cached } from "./cached.ts";
import { footer, header } from "./chrome.ts";
import { toolRenderers } from "./rows/renderers.ts";
import { FOCUS_SETTINGS, type Preferences } from "./settings.ts";
import { wearDefaultTheme } from "./theme.ts";

type Ink = typeof import("./ink/report.ts");

/** What Focus keeps on the terminal. */
export interface Screen {
	draws(): boolean;
	applySettings(): Promise<void>;
	setWidget(key: string, view: Report | undefined): true;
	setTone(key: string, tone: Tone | undefined): void;
	/** Widgets make room for a dialog, which must never be cut. */
	setDialogOpen(open: boolean): void;
	ring(): void;
}

/** The user's own file is all that can be read before the session starts. */
async function earlyPreferences(): Promise<Preferences> {
	const user = storePath("settings.json");
	if (!existsSync(user)) return defaultsOf(FOCUS_SETTINGS);
	const { resolveSettings } = await load(() => import("../shared/settings/resolve.ts"));
	return resolveSettings(FOCUS_SETTINGS, { user, project: "", session: undefined }).values as Preferences;
}

export async function createScreen(host: Host): Promise<Screen> {
	const settings = once(() => openSettings(host, FOCUS_SETTINGS));
	const widgets = new Map<string, Report>();
	const tones = new Map<string, Tone | undefined>();
	let preferences = await earlyPreferences();
	let [installed, dialogOpen] = [false, false];
	let tui: TUI | undefined;
	let ink: Ink | undefined;

	const loadInk = once(async () => {
		ink = await load(() => import("./ink/report.ts"));
		tui?.requestRender();
		return ink;
	});

	/** Ink takes a moment to load, and the same words stand in for it meanwhile. */
	function inked(view: Report, draw: (loaded: Ink, width: number) => string[]): Component {
		void loadInk();
		const standIn = () => plainText(view).replace(/^/gm, " ").split("\n");
		return cached(
			(width) => (ink ? draw(ink, width) : standIn()),
			() => ink,
		);
	}

	function placeWidget(key: string) {
		const { ui } = host.ctx;
		const view = dialogOpen ? undefined : widgets.get(key);
		if (!view || !installed) return plainWidget(ui, key, view);
		const maxItems = preferences["ui.density"] === "compact" ? 5 : 10;
		ui.setWidget(key, (_tui, theme) => inked(view, (loaded, width) => loaded.drawWidget(view, maxItems, theme, width)));
	}

	function install(wanted: boolean) {
		const { ui } = host.ctx;
		installed = wanted;
		wearDefaultTheme(host, wanted);
		ui.setHeader(wanted ? (_tui, theme) => header(theme) : undefined);
		if (!wanted) return ui.setFooter(undefined);
		ui.setFooter((terminal, theme, data) => {
			tui = terminal;
			const line = footer(host, theme, data, tones);
			// Pi puts its default theme back just after a reload or a session switch, which invalidates every component.
			let awaitsReset = true;
			function invalidate() {
				line.invalidate();
				if (!awaitsReset || theme.name !== "system") return;
				awaitsReset = false;
				queueMicrotask(() => host.signal.aborted || wearDefaultTheme(host, true));
			}
			return { render: line.render, invalidate, dispose: data.onBranchChange(() => terminal.requestRender()) };
		});
	}

	host.pi.registerToolRenderer((name, next) =>
		preferences["ui.enabled"] ? toolRenderers(name, next(), () => preferences["ui.density"]) : next(),
	);
	host.pi.registerEntryRenderer<Report>(REPORT_ENTRY, ({ data: view }, _options, theme: Theme) => {
		return view && inked(view, (loaded, width) => loaded.drawReport(view, theme, width));
	});

	return {
		draws: () => installed,
		async applySettings() {
			if (host.ctx.mode !== "tui") return;
			preferences = await settings().get();
			if (installed !== preferences["ui.enabled"]) install(preferences["ui.enabled"]);
			for (const key of widgets.keys()) placeWidget(key);
		},
		setWidget(key, view) {
			if (view) widgets.set(key, view);
			else widgets.delete(key);
			placeWidget(key);
			return true;
		},
		setTone: (key, tone) => void tones.set(key, tone),
		setDialogOpen(open) {
			dialogOpen = open;
			for (const key of widgets.keys()) placeWidget(key);
		},
		ring: () => void (preferences["ui.bell"] && tui?.terminal.write("\x07")),
	};
}
