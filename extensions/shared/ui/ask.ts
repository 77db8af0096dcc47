import type { Host } from "../capability.ts";
import { recordWords } from "../records/words.ts";
import { messageOf } from "../text.ts";
import { plainDialog } from "./plain-dialog.ts";
import type { Card, Dialog, Reply } from "./views.ts";

/** Shows a dialog in the best form there is. There is no reply when it is dismissed or aborted, or Pi is headless. */
export async function ask(host: Host, dialog: Dialog, cancel?: AbortSignal): Promise<Reply | undefined> {
	const signal = AbortSignal.any(cancel ? [host.signal, cancel] : [host.signal]);
	if (signal.aborted || !host.ctx.hasUI) return undefined;
	const shown = await host.bus.ask("ui.dialog", dialog, signal);
	return shown ? shown.reply : plainDialog(host.ctx.ui, dialog, signal);
}

export interface Confirmation extends Omit<Card, "kind" | "initial"> {
	/** Offers to refuse with words for the model. Leave it off where the user, not the model, started the act. */
	guidance?: boolean;
	/** Preselects the refusal, as `dangerous` does, for an act that needs a second look but can be undone. */
	risky?: boolean;
}

export type Decision =
	| { allowed: true; choice: string }
	/** `reason` is written for the model, and carries the user's guidance. */
	| { allowed: false; reason: string };

/** The confirmation card. `choices` are the ways to say yes; the ways to refuse are added here. */
export async function confirm(
	host: Host,
	{ guidance, risky, ...card }: Confirmation,
	cancel?: AbortSignal,
): Promise<Decision> {
	if (!host.ctx.hasUI) return { allowed: false, reason: "It needs the user's approval, and nobody is there to ask." };
	const refusals = guidance
		? [
				{ id: "deny", label: "Deny" },
				{ id: "guide", label: "Deny with guidance", prompt: "What should the agent do instead?" },
			]
		: [{ id: "deny", label: "Cancel" }];
	const initial = card.dangerous || risky ? "deny" : undefined;
	const reply = await ask(host, { ...card, kind: "card", choices: [...card.choices, ...refusals], initial }, cancel);
	const choice = card.choices.find(({ id }) => id === reply?.id);
	if (choice) return { allowed: true, choice: choice.id };
	if (!reply?.text) return { allowed: false, reason: "The user did not allow it." };
	recordWords(host.pi, { about: `refusing "${card.title}"`, text: reply.text });
	return { allowed: false, reason: `The user did not allow it, and said: ${reply.text}` };
}

/** Opens `text` in Pi's editor. What `parse` refuses goes back in with the cause, so that no edit is lost. */
export async function editText<Value>(
	host: Host,
	title: string,
	text: string,
	parse: (edited: string) => Value | Promise<Value>,
): Promise<Value | undefined> {
	if (!host.ctx.hasUI) throw new Error("There is no editor to open in this mode.");
	const edited = await host.ctx.ui.editor(title, text);
	try {
		return edited === undefined ? undefined : await parse(edited);
	} catch (error) {
		return editText(host, `Not saved: ${messageOf(error)}`, edited ?? text, parse);
	}
}
