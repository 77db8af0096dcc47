import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import type { Host } from "./capability.ts";
import { messageOf } from "./text.ts";
import { report } from "./ui/show.ts";
import type { Report } from "./ui/views.ts";

export interface Action {
	about: string;
	/** The argument as help shows it: `<required>` or `[optional]`. With neither this nor `choices`, it takes none. */
	usage?: string;
	/** The only arguments allowed. */
	choices?: readonly string[];
	/** Whole arguments to offer, given what is typed so far. Those that do not start with it are dropped. */
	suggest?(typed: string): readonly string[] | Promise<readonly string[]>;
	/** What it throws is shown to the user, so the message says what to do. */
	run(argument: string, ctx: ExtensionCommandContext): unknown;
}

export interface Command {
	/** Runs when no action is named. */
	bare: Action;
	actions?: Record<string, Action>;
}

const usageOf = (action: Action) => action.usage ?? action.choices?.join("|") ?? "";

function splitAction(command: Command, typed: string): { word: string; rest: string; action?: Action } {
	const [, first = "", rest = ""] = /^\s*(\S*)\s*(.*)$/s.exec(typed) ?? [];
	const word = first.toLowerCase();
	return { word, rest, action: Object.entries(command.actions ?? {}).find(([name]) => name === word)?.[1] };
}

function help(name: string, command: Command): Report {
	const rows = [["", command.bare] as const, ...Object.entries(command.actions ?? {})].map(([word, action]) => ({
		label: [`/${name}`, word, usageOf(action)].filter(Boolean).join(" "),
		value: action.about,
	}));
	return { title: `/${name}`, blocks: [{ kind: "fields", rows }] };
}

async function perform(spelling: string, action: Action, argument: string, ctx: ExtensionCommandContext) {
	const choice = action.choices?.find((candidate) => candidate === argument.toLowerCase());
	const fits = action.choices ? choice : argument ? action.usage : !action.usage?.startsWith("<");
	if (!fits) throw new Error(`Usage: ${spelling} ${usageOf(action)}`.trimEnd());
	await action.run(choice ?? argument, ctx);
}

/** Has reports count as the command's own, until the result is called or the agent starts. */
function claimOutput({ bus, pi }: Host): () => void {
	const release = bus.answer("command.running", () => true);
	const stopWatching = pi.on("agent_start", release);
	return () => {
		release();
		stopWatching();
	};
}

export async function run(host: Host, name: string, command: Command, typed: string, ctx: ExtensionCommandContext) {
	const { word, rest, action } = splitAction(command, typed.trim());
	// "/plan review the parser" is a goal, not the action "review" with a stray argument.
	const isFreeText = Boolean(command.bare.usage && rest && action && !usageOf(action));
	const release = ctx.mode === "print" ? claimOutput(host) : undefined;
	try {
		if (["help", "--help", "-h"].includes(word) && !rest) await report(host, help(name, command));
		else if (action && !isFreeText) await perform(`/${name} ${word}`, action, rest, ctx);
		else if (!word || usageOf(command.bare)) await perform(`/${name}`, command.bare, typed.trim(), ctx);
		else await report(host, { ...help(name, command), title: `/${name} has no "${word}". Use:`, tone: "error" });
	} catch (error) {
		if (!host.signal.aborted) await report(host, { title: messageOf(error), tone: "error" });
	} finally {
		release?.();
	}
}

async function suggestions(action: Action, typed: string): Promise<string[]> {
	const all = action.choices ?? (await action.suggest?.(typed)) ?? [];
	return all.filter((value) => value.toLowerCase().startsWith(typed.toLowerCase()));
}

export async function complete(command: Command, typed: string): Promise<AutocompleteItem[] | null> {
	const { word, rest, action } = splitAction(command, typed);
	const items: AutocompleteItem[] = [];
	if (action && /\S\s/.test(typed)) {
		for (const value of await suggestions(action, rest)) items.push({ value: `${word} ${value}`, label: value });
	} else {
		for (const [name, { about }] of Object.entries({ ...command.actions, help: { about: "List these forms" } })) {
			if (name.startsWith(typed.toLowerCase())) items.push({ value: name, label: name, description: about });
		}
		for (const value of await suggestions(command.bare, typed)) items.push({ value, label: value });
	}
	// With the list closed on a finished word, Enter runs the command instead of completing it again.
	return items.length === 0 || items.some(({ value }) => value === typed) ? null : items;
}
