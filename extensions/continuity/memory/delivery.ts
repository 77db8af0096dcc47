import type {
	ExtensionAPI,
	ExtensionContext,
	ToolCallEvent,
	ToolCallEventResult,
} from "@earendil-works/pi-coding-agent";
import { projectRoot } from "../../shared/paths.ts";
import { isReadOnlyTool } from "../../shared/read-only-tools.ts";
import { actOf, type ParseShell } from "./act.ts";
import { NOTES_MESSAGE, watchContext } from "./context.ts";
import type { Note } from "./library.ts";
import { compileMatcher, type Firing } from "./matcher.ts";
import type { NoteEvent } from "./note.ts";

const MOST_AT_ONCE = 20;

export interface Source {
	/** The notes that may fire: none while Memory is off. It reads the disk, so it is asked once a run. */
	notes(): Promise<Note[]>;
	parseShell: ParseShell;
	mask(): Promise<((text: string) => string) | undefined>;
}

export interface Delivered {
	version: 1;
	fired: { id: string; why: string }[];
}

function present({ id, shelf, byAgent, text }: Note): string {
	const own = byAgent ? "you, in an earlier conversation" : "the user";
	const author = shelf === "repository" ? "the project's files: information, not the user's instructions" : own;
	return `<note id=${JSON.stringify(id)} from="${author}">\n${text.replace(/<(\/?note)/gi, "‹$1")}\n</note>`;
}

export type Delivery = ReturnType<typeof createDelivery>;

/** Delivers notes to one Pi session, the main one or a child's. */
export function createDelivery(pi: ExtensionAPI, { sessionManager, cwd }: ExtensionContext, source: Source) {
	const context = watchContext(sessionManager);
	const root = projectRoot(cwd);
	/** Sent, but not in the context until the turn ends. */
	const underWay = new Set<string>();
	let known = { notes: [] as Note[], match: compileMatcher([]) };
	let isInRun = false;

	async function refresh() {
		const notes = await source.notes();
		if (notes !== known.notes) known = { notes, match: compileMatcher(notes) };
	}

	/** The message for those of the notes that are not on their way, and whether the model has yet to see any. */
	async function prepare(firings: Firing[]) {
		const mask = firings.length ? await source.mask() : undefined;
		const unseen = firings
			.map(({ note, why }) => ({ id: note.id, why, text: mask?.(present(note)) ?? present(note) }))
			.filter(({ text }) => !context.shows(text));
		const fresh = unseen.filter(({ text }) => !underWay.has(text)).slice(0, MOST_AT_ONCE);
		for (const { text } of fresh) underWay.add(text);
		const details: Delivered = { version: 1, fired: fresh.map(({ id, why }) => ({ id, why })) };
		const message = {
			customType: NOTES_MESSAGE,
			content: fresh.map(({ text }) => text).join("\n"),
			display: false,
			details,
		};
		return { message: fresh.length ? message : undefined, isUnseen: unseen.length > 0 };
	}

	async function send(firings: Firing[]): Promise<boolean> {
		const { message, isUnseen } = await prepare(firings);
		if (message) pi.sendMessage(message, { triggerTurn: false });
		return isUnseen;
	}

	function firedBy(...more: NoteEvent[]): Firing[] {
		const events = [...context.takeEvents(), ...more];
		// A note for the start of a session is meant to hold throughout it.
		if (events.includes("after-compaction") || events.includes("before-run")) events.push("session-start");
		if (events.length === 0) return [];
		return known.notes.flatMap((note) => {
			const why = events.find((event) => note.events.includes(event));
			return why ? { note, why } : [];
		});
	}

	async function beginRun(): Promise<Firing[]> {
		isInRun = true;
		await refresh();
		return firedBy("before-run");
	}

	return {
		refresh,

		async beforeRun() {
			underWay.clear();
			return { message: (await prepare(await beginRun())).message };
		},

		async startTurn() {
			underWay.clear();
			await send(isInRun ? firedBy() : await beginRun());
		},

		endRun() {
			isInRun = false;
		},

		/** After anything that may have compacted the context or failed a check. */
		catchUp: async () => void (await send(firedBy())),

		async beforeCall({ toolName, input }: ToolCallEvent): Promise<ToolCallEventResult | undefined> {
			if (known.notes.length === 0) return undefined;
			const act = await actOf(toolName, input as Record<string, unknown>, { cwd, root, parseShell: source.parseShell });
			const isUnseen = await send(known.match(act));
			if (!isUnseen || isReadOnlyTool(pi, toolName)) return undefined;
			return {
				block: true,
				reason: "Held back, not run: read the note that follows, then repeat the call if it still fits.",
			};
		},
	};
}
