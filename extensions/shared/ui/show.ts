import { Writable } from "node:stream";
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import type { Host } from "../capability.ts";
import { oneLine } from "../text.ts";
import { plainText } from "./plain-text.ts";
import type { Report, Status } from "./views.ts";

/** A custom entry that Focus draws in the transcript, at no cost in tokens. Its data is `reportData(view)`. */
export const REPORT_ENTRY = "pylon.report";
export const reportData = (view: Report): Report & { version: 1 } => ({ version: 1, ...view });

/** Standard output is the answer, so a single line goes there only when a command says it. */
const isOutput = async ({ bus }: Host, { tone, blocks }: Report) =>
	tone !== "error" && (blocks?.length || (await bus.ask("command.running")));

/** Pi points `process.stdout.write` at standard error, and `fs.writeSync` drops what a full pipe does not take. */
function print(stream: Writable, text: string): Promise<unknown> {
	return new Promise((resolve) => {
		// A reader that has had enough, such as `head`, closes the pipe. Unheard, that error would crash Pi.
		stream.once("error", resolve);
		Writable.prototype.write.call(stream, `${text}\n`, "utf8", (error) => {
			if (!error) stream.off("error", resolve);
			resolve(error);
		});
	});
}

/** Shows the user a report, or with no blocks a single line. The model never sees it. */
export async function report(host: Host, view: Report): Promise<void> {
	const { mode, ui } = host.ctx;
	if (mode === "print") await print((await isOutput(host, view)) ? process.stdout : process.stderr, plainText(view));
	else if (mode === "json" || (await host.bus.ask("ui.draws"))) host.pi.appendEntry(REPORT_ENTRY, reportData(view));
	else ui.notify(plainText(view), view.tone === "error" || view.tone === "warning" ? view.tone : "info");
}

export const plainWidget = (ui: ExtensionUIContext, key: string, view: Report | undefined): void =>
	ui.setWidget(key, view && plainText(view).split("\n"));

/** Keeps a few lines above the editor. `undefined` removes them. */
export async function showWidget(host: Host, name: string, view: Report | undefined): Promise<void> {
	const { ui } = host.ctx;
	const key = `pylon.${name}`;
	if (!(await host.bus.ask("ui.widget", key, view))) plainWidget(ui, key, view);
}

/** Keeps a few words in the footer. `undefined` removes them. */
export function showStatus(host: Host, name: string, status: Status | undefined): void {
	const key = `pylon.${name}`;
	host.bus.publish("ui.status", { key, tone: status?.tone });
	host.ctx.ui.setStatus(key, status && oneLine(status.text));
}
