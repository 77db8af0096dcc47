import { z } from "zod";
import type { Host } from "../../shared/capability.ts";
import type { Action, Command } from "../../shared/commands.ts";
import { refuseSecrets } from "../../shared/refusals.ts";
import { oneLine, shorten } from "../../shared/text.ts";
import { ask, editText } from "../../shared/ui/ask.ts";
import { report } from "../../shared/ui/show.ts";
import type { Block } from "../../shared/ui/views.ts";
import { NOTES_MESSAGE } from "./context.ts";
import { changeNote, contentOf, undoChange } from "./journal.ts";
import { type Note, shelvesOf } from "./library.ts";
import type { Memory } from "./memory.ts";
import { parseNote, triggerLines } from "./note.ts";

const Delivered = z.object({ fired: z.array(z.object({ id: z.string(), why: z.string() })) });

const blocksOf = (note: Note): Block[] => [
	{ kind: "text", text: note.text },
	{ kind: "text", tone: "muted", text: [...triggerLines(note), note.path].join("\n") },
];

export function memoryCommand(host: Host, memory: Memory): Command {
	const notes = () => memory.library().notes;

	function find(typed: string): Note {
		const found = notes().filter(({ id }) => `/${id}`.toLowerCase().endsWith(`/${typed.toLowerCase()}`));
		if (found.length > 1) throw new Error(`Say which: ${found.map(({ id }) => id).join(" or ")}.`);
		if (!found[0]) throw new Error(`There is no note "${typed}". /memory list shows them.`);
		return found[0];
	}

	async function edit({ id, path }: Note) {
		const before = contentOf(path);
		const after = await editText(host, `Edit ${id}`, before ?? "", async (text) => {
			parseNote(text);
			await refuseSecrets(host.bus, text);
			return text;
		});
		if (after !== undefined && after !== before) await changeNote(host, path, before, after);
	}

	const forget = ({ path }: Note) => changeNote(host, path, contentOf(path), undefined);

	async function list() {
		const { notes: all, problems } = memory.library();
		const items = [
			...all.map((note) => ({
				text: note.id,
				note: triggerLines(note).join(" · "),
				detail: shorten(oneLine(note.text), 160),
			})),
			...problems.map((text) => ({ text, mark: "warning" as const })),
		];
		const rows = Object.entries(shelvesOf(host.ctx.cwd)).map(([label, value]) => ({
			label,
			value,
			tone: "muted" as const,
		}));
		const subtitle = [all.length || "none yet", (await memory.isOn()) ? "" : "Memory is off"]
			.filter(Boolean)
			.join(" · ");
		await report(host, {
			title: "Notes",
			subtitle,
			blocks: [
				{ kind: "list", items },
				{ kind: "fields", rows },
			],
		});
	}

	async function browse() {
		const items = notes().map((note) => ({ id: note.id, label: note.id, detail: triggerLines(note).join(" · ") }));
		if (!host.ctx.hasUI || items.length === 0) return list();
		const id = (
			await ask(host, { kind: "picker", title: "Notes", items, preview: async (shown) => blocksOf(find(shown)) })
		)?.id;
		if (!id) return;
		const choices = [
			{ id: "edit", label: "Edit it" },
			{ id: "forget", label: "Forget it", detail: "/memory undo brings it back" },
		];
		const reply = await ask(host, { kind: "card", asker: "Memory", title: id, body: blocksOf(find(id)), choices });
		if (reply) await (reply.id === "edit" ? edit : forget)(find(id));
	}

	function showFired() {
		const rows = host.ctx.sessionManager
			.getBranch()
			.flatMap((entry) =>
				entry.type === "custom_message" && entry.customType === NOTES_MESSAGE ? [entry.details] : [],
			)
			.flatMap((details) => Delivered.safeParse(details).data?.fired ?? [])
			.map(({ id, why }) => ({ label: id, value: why }));
		return report(
			host,
			rows.length
				? { title: "Notes that fired, and on what", blocks: [{ kind: "fields", rows }] }
				: { title: "No note has fired." },
		);
	}

	const named = (about: string, act: (note: Note) => unknown): Action => ({
		about,
		usage: "<name>",
		suggest: () => notes().map(({ id }) => id),
		run: (typed) => act(find(typed)),
	});

	const toggle = (about: string, on: boolean): Action => ({
		about,
		async run() {
			await memory.setOn(on);
			await memory.delivery.refresh();
			await report(host, { title: `Memory is ${(await memory.isOn()) ? "on" : "off"}.` });
		},
	});

	return {
		bare: { about: "Browse the notes", run: browse },
		actions: {
			list: { about: "List the notes, and the folders they are in", run: list },
			fired: { about: "Show what fired, and why", run: showFired },
			edit: named("Edit a note", edit),
			forget: named("Remove a note", forget),
			undo: { about: "Take back the last change to a note", run: () => undoChange(host) },
			on: toggle("Let notes fire", true),
			off: toggle("Keep the notes, but let none fire", false),
		},
	};
}
