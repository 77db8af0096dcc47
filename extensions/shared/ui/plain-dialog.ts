import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../text.ts";
import { plainText } from "./plain-text.ts";
import type { Choice, Dialog, Reply } from "./views.ts";

/** A dialog in the form of Pi's own, for RPC and for Pi without Focus. */
export async function plainDialog(
	ui: ExtensionUIContext,
	dialog: Dialog,
	signal: AbortSignal,
): Promise<Reply | undefined> {
	if (dialog.kind === "input") {
		const text = await ui.input(oneLine(dialog.title), dialog.hint ?? dialog.initial, { signal });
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
