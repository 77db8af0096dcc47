// A note's file: a header that says when it fires, then what to do.
import { clean } from "../../shared/text.ts";

const TRIGGERS = ["paths", "changes", "commands", "tools", "events"] as const;
export const EVENTS = ["session-start", "before-run", "after-compaction", "verification-failed"] as const;
const LONGEST_NOTE = 4000;
const MOST_TRIGGERS = 50;
const LONGEST_TRIGGER = 200;

export type Trigger = (typeof TRIGGERS)[number];
export type NoteEvent = (typeof EVENTS)[number];
export type NoteContent = Record<Trigger, string[]> & { text: string; byAgent: boolean };

// Not YAML, in which a bare *.ts is an error. An item ends at a comma, unless that is in quotes or braces.
const ITEM = /\s*(?:("(?:[^"\\]|\\.)*")|'([^']*)'|((?:\{[^{}]*\}|[^,])+))/g;

function itemsOf(value: string): string[] {
	const list = /^\[([^\]]*|.*["'*].*)\]$/.exec(value)?.[1] ?? value;
	return [...list.matchAll(ITEM)]
		.map(([, double, single, bare = ""]) => (double ? JSON.parse(double) : (single ?? bare.trim())))
		.filter(Boolean);
}

function parseHeader(lines: string[]): Map<string, string[]> {
	const fields = new Map<string, string[]>();
	let items: string[] | undefined;
	for (const line of lines.map((typed) => typed.trim()).filter((typed) => typed && !typed.startsWith("#"))) {
		const [, typedKey, value = line.replace(/^- +/, "")] = /^([a-z]+) *: *(.*)$/i.exec(line) ?? [];
		if (typedKey) {
			const word = typedKey.toLowerCase();
			const key = [...TRIGGERS, "by", "version"].find((known) => known === word || known === `${word}s`);
			if (!key) throw new Error(`"${typedKey}" is not a trigger; use ${TRIGGERS.join(", ")}`);
			items = fields.get(key) ?? [];
			fields.set(key, items);
		} else if (!items || !line.startsWith("- ")) {
			throw new Error(`expected a line such as "paths: src/**", found "${line}"`);
		}
		items.push(...itemsOf(value));
	}
	return fields;
}

function eventOf(typed: string): NoteEvent {
	const event = EVENTS.find((known) => known === typed.toLowerCase().replace(/[ _]+/g, "-"));
	if (!event) throw new Error(`"${typed}" is not an event; use ${EVENTS.join(", ")}`);
	return event;
}

/** Throws the cause when the note could never fire, or is too long. */
export function parseNote(file: string): NoteContent {
	const lines = clean(file).trim().split("\n");
	const end = lines.findIndex((line, index) => index > 0 && line.trim() === "---");
	if (lines[0]?.trim() !== "---" || end < 0) throw new Error('it must start with a header between two "---" lines');
	const fields = parseHeader(lines.slice(1, end));
	const [version = "1"] = fields.get("version") ?? [];
	if (version !== "1") throw new Error(`its version is ${version}, and this Pylon reads 1`);

	const triggers = TRIGGERS.flatMap((trigger) => fields.get(trigger) ?? []);
	if (triggers.length === 0) throw new Error(`it has no trigger; use ${TRIGGERS.join(", ")}`);
	if (triggers.length > MOST_TRIGGERS || triggers.some(({ length }) => length > LONGEST_TRIGGER)) {
		throw new Error(`it may have ${MOST_TRIGGERS} triggers of ${LONGEST_TRIGGER} characters at most`);
	}
	const text = lines
		.slice(end + 1)
		.join("\n")
		.trim();
	if (!text) throw new Error("it has no text below its header");
	if (text.length > LONGEST_NOTE)
		throw new Error(`its text has ${text.length} characters, and the most is ${LONGEST_NOTE}`);
	return {
		paths: fields.get("paths") ?? [],
		changes: fields.get("changes") ?? [],
		commands: fields.get("commands") ?? [],
		tools: (fields.get("tools") ?? []).map((tool) => tool.toLowerCase()),
		events: (fields.get("events") ?? []).map(eventOf),
		byAgent: fields.get("by")?.[0]?.toLowerCase() === "agent",
		text,
	};
}

const quoted = (item: string) => (/^[\w*./-]+( [\w*./-]+)*$/.test(item) ? item : JSON.stringify(item));

export const triggerLines = (note: Partial<NoteContent>): string[] =>
	TRIGGERS.flatMap((trigger) => (note[trigger]?.length ? `${trigger}: ${note[trigger].map(quoted).join(", ")}` : []));

export const noteFile = (note: Partial<NoteContent>): string =>
	[
		"---",
		"version: 1",
		...(note.byAgent ? ["by: agent"] : []),
		...triggerLines(note),
		"---",
		`${note.text ?? ""}\n`,
	].join("\n");
