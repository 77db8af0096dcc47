import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { oneLine, shorten } from "../text.ts";
import { plainText } from "./plain-text.ts";
import type { Choice, Dialog, Grid, Reply, Report } from "./views.ts";

const PAGE = 20;
const WIDEST_CELL = 60;

/** One page of a grid. The first stands in for the whole where there is nobody to turn the pages. */
export async function gridPage({ title, columns, rowCount, rows }: Grid, offset = 0): Promise<Report> {
	const page = (await rows(offset, PAGE)).map((cells) => cells.map((cell) => shorten(cell, WIDEST_CELL)));
	const subtitle = rowCount ? `rows ${offset + 1}–${offset + page.length} of ${rowCount}` : "no rows";
	return { title, subtitle, blocks: [{ kind: "table", columns, rows: page }] };
}

async function turnPages(ui: ExtensionUIContext, grid: Grid, signal: AbortSignal): Promise<undefined> {
	for (let offset: number | undefined = 0; offset !== undefined; ) {
		const turns = new Map<string, number>();
		if (offset + PAGE < grid.rowCount) turns.set("Next page", offset + PAGE);
		if (offset > 0) turns.set("Previous page", offset - PAGE);
		const page = plainText(await gridPage(grid, offset));
		offset = turns.get((await ui.select(page, [...turns.keys(), "Close"], { signal })) ?? "");
	}
}

/** A dialog in the form of Pi's own, for RPC and for Pi without Focus. */
export async function plainDialog(
	ui: ExtensionUIContext,
	dialog: Dialog,
	signal: AbortSignal,
): Promise<Reply | undefined> {
	if (dialog.kind === "grid") return turnPages(ui, dialog, signal);
	if (dialog.kind === "input") {
		const title = oneLine(dialog.masked ? `${dialog.title} (visible as you type)` : dialog.title);
		const text = await ui.input(title, dialog.hint ?? dialog.initial, { signal });
		return text === undefined ? undefined : { text };
	}
	const isCard = dialog.kind === "card";
	const offered: Choice[] = isCard ? dialog.choices : dialog.items;
	// Pi preselects the first option, so the safe choice of a card goes there.
	const first = (choice: Choice) => Number(isCard && choice.id === dialog.initial);
	const options = new Map<string, Choice>();
	for (const choice of offered.toSorted((one, other) => first(other) - first(one))) {
		const label = oneLine(choice.detail ? `${choice.label} — ${choice.detail}` : choice.label);
		options.set(options.has(label) ? `${label} (${options.size + 1})` : label, choice);
	}
	const title = isCard
		? plainText({
				title: `${dialog.asker}: ${dialog.title}`,
				subtitle: dialog.dangerous ? "cannot be undone" : undefined,
				blocks: dialog.body,
			})
		: oneLine(dialog.title);
	const choice = options.get((await ui.select(title, [...options.keys()], { signal })) ?? "");
	if (!choice?.prompt) return choice && { id: choice.id };
	const text = (await ui.input(oneLine(choice.prompt), undefined, { signal }))?.trim();
	return text ? { id: choice.id, text } : undefined;
}
