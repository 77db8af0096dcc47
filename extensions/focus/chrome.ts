// The header and the footer. They are on screen from the first frame, so they do without Ink.
import { basename } from "node:path";
import {
	type ExtensionContext,
	keyText,
	type ReadonlyFooterDataProvider,
	type Theme,
} from "@earendil-works/pi-coding-agent";
import { type Component, visibleWidth } from "@earendil-works/pi-tui";
import type { Host } from "../shared/capability.ts";
import type { Tone } from "../shared/ui/views.ts";
import { usageOf } from "../shared/usage.ts";
import { cached } from "./cached.ts";
import { type FooterFacts, footerLine } from "./footer-line.ts";

export function header(theme: Theme): Component {
	return cached((width) => {
		const hints = ["/plan to plan first", "/pylon for more", `${keyText("app.tools.expand")} to expand`];
		const line = () => ` ${theme.bold(theme.fg("accent", "▲ Pylon"))}  ${theme.fg("dim", hints.join(" · "))}`;
		while (hints.length && visibleWidth(line()) > width) hints.pop();
		return [line()];
	});
}

/** Cost and context pressure take a walk over the session, so they are worked out once for each new entry. */
function trackUsage(): (ctx: ExtensionContext) => Pick<FooterFacts, "cost" | "context"> {
	let known = { key: "", counted: 0, cost: 0, context: undefined as FooterFacts["context"] };
	return (ctx) => {
		const key = `${ctx.sessionManager.getLeafId()} ${ctx.model?.id}`;
		if (key !== known.key) {
			const entries = ctx.sessionManager.getEntries();
			const added = entries
				.slice(known.counted)
				.reduce((sum, entry) => sum + (usageOf(entry)?.usage.cost.total ?? 0), 0);
			known = { key, counted: entries.length, cost: known.cost + added, context: ctx.getContextUsage() };
		}
		return { cost: known.cost, context: known.context };
	};
}

export function footer(
	host: Host,
	theme: Theme,
	data: ReadonlyFooterDataProvider,
	tones: Map<string, Tone | undefined>,
): Component {
	const usage = trackUsage();
	let facts: FooterFacts = { workspace: "", cost: 0, statuses: {} };

	function gather(): string {
		// Pi may draw one more frame after the session ends, when its context throws.
		if (!host.signal.aborted) {
			const { ctx } = host;
			const statuses = [...data.getExtensionStatuses()].map(([key, text]) => [key, { text, tone: tones.get(key) }]);
			facts = {
				workspace: basename(ctx.cwd) || ctx.cwd,
				branch: data.getGitBranch() ?? undefined,
				model: ctx.model?.id,
				thinking: ctx.model?.reasoning ? ctx.thinkingLevel : undefined,
				statuses: Object.fromEntries(statuses),
				...usage(ctx),
			};
		}
		return JSON.stringify(facts);
	}
	return cached((width) => [footerLine(facts, theme, width)], gather);
}
