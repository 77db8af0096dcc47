import type { Usage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Host } from "../shared/capability.ts";
import type { Command } from "../shared/commands.ts";
import { formatCost, formatTokens } from "../shared/text.ts";
import { report } from "../shared/ui/show.ts";
import type { Block, Report } from "../shared/ui/views.ts";
import { promptTokens, usageOf } from "../shared/usage.ts";
import { toolCosts } from "./tool-costs.ts";

const sum = (usages: Usage[], pick: (usage: Usage) => number) =>
	usages.reduce((total, usage) => total + pick(usage), 0);
const costOf = (usages: Usage[]) => sum(usages, ({ cost }) => cost.total);
const hitRate = (usages: Usage[]) =>
	`${Math.round((100 * sum(usages, ({ cacheRead }) => cacheRead)) / (sum(usages, promptTokens) || 1))}%`;

const table = (name: string, figures: string[], rows: string[][]): Block => ({
	kind: "table",
	columns: [{ title: name }, ...figures.map((title) => ({ title, align: "right" as const }))],
	rows,
});

function contextChart(branch: SessionEntry[]): Block[] {
	const values = branch
		.map((entry) =>
			entry.type === "message" && entry.message.role === "assistant" ? promptTokens(entry.message.usage) : 0,
		)
		.filter(Boolean);
	const peak = values.reduce((most, value) => Math.max(most, value), 0);
	const caption = `Context over ${values.length} requests: peak ${formatTokens(peak)}, now ${formatTokens(values.at(-1) ?? 0)}`;
	return values.length > 1 ? [{ kind: "chart", values, caption }] : [];
}

/** A child's calls get a row of their own, such as `scout: provider/model`. They are in no tool's estimate. */
function billOf(entry: SessionEntry) {
	const bill = usageOf(entry);
	const profile = entry.type === "usage" && /^pylon\.child\.(\w+)$/.exec(entry.kind)?.[1];
	return bill && profile ? { ...bill, model: `${profile}: ${bill.model}` } : bill;
}

/** Models are counted over all `entries`, since an abandoned branch was paid for too. */
function tokensReport(entries: SessionEntry[], branch: SessionEntry[], more: Block[]): Report {
	const billed = entries.flatMap((entry) => billOf(entry) ?? []);
	if (billed.length === 0) return { title: "No model has been called in this session yet." };
	const byModel = [...Map.groupBy(billed, ({ model }) => model)]
		.map(([model, items]) => ({ model, usages: items.map(({ usage }) => usage) }))
		.sort((one, other) => costOf(other.usages) - costOf(one.usages))
		.map(({ model, usages }) => [
			model,
			String(usages.length),
			formatTokens(sum(usages, promptTokens)),
			hitRate(usages),
			formatTokens(sum(usages, ({ output }) => output)),
			formatCost(costOf(usages)),
		]);
	const byTool = [...toolCosts(branch)]
		.sort(([, one], [, other]) => other.usd - one.usd)
		.map(([tool, { calls, tokens, usd }]) => [tool, String(calls), formatTokens(tokens), formatCost(usd)]);
	const all = billed.map(({ usage }) => usage);
	return {
		title: "Tokens",
		subtitle: `${formatCost(costOf(all))} · cache hit rate ${hitRate(all)}`,
		blocks: [
			table("Model", ["Calls", "Input", "Cached", "Output", "Cost"], byModel),
			...(byTool.length ? [table("Tool", ["Calls", "Tokens", "Est. cost"], byTool)] : []),
			...contextChart(branch),
			...more,
		],
	};
}

export const tokensCommand = (host: Host): Command => ({
	bare: {
		about: "Show cost and tokens by model and by tool",
		async run(_argument, { sessionManager }) {
			const savings = (await host.bus.ask("tokens.savings")) ?? [];
			await report(host, tokensReport(sessionManager.getEntries(), sessionManager.getBranch(), savings));
		},
	},
});
