import { join } from "node:path";
import type { Static } from "typebox";
import type { Host } from "../../shared/capability.ts";
import { refuseInPlanMode, refuseSecrets } from "../../shared/refusals.ts";
import { count, messageOf, oneLine, shorten, wording } from "../../shared/text.ts";
import { type ToolResult, toolResult } from "../../shared/tool-result.ts";
import type { MEMORY_TOOL } from "../tools.ts";
import { changeNote, contentOf } from "./journal.ts";
import { type Note, shelvesOf } from "./library.ts";
import type { Memory } from "./memory.ts";
import { noteFile, parseNote, triggerLines } from "./note.ts";

const MOST_LISTED = 50;

function list(notes: Note[], filter: string): ToolResult {
	const found = notes.filter(({ id }) => id.includes(filter));
	const lines = found
		.slice(0, MOST_LISTED)
		.map(
			(note) =>
				`${note.id} (${triggerLines(note).join("; ")}): ${found.length > 3 ? shorten(oneLine(note.text), 120) : note.text}`,
		);
	if (found.length > MOST_LISTED) lines.push(`${found.length - MOST_LISTED} more: give part of a name to narrow it.`);
	return toolResult(lines.join("\n") || "None.", count(found.length, "note"));
}

function textOfValid(file: string): string {
	try {
		return parseNote(file).text;
	} catch (error) {
		throw new Error(`The note was not saved: ${messageOf(error)}.`);
	}
}

export async function memoryTool(
	host: Host,
	memory: Memory,
	input: Static<typeof MEMORY_TOOL.parameters>,
): Promise<ToolResult> {
	const { action, name: typed = "", scope = "project", ...content } = input;
	if (!(await memory.isOn())) throw new Error("The user has switched Memory off.");
	const { notes } = memory.library();
	if (action === "list") return list(notes, typed);

	await refuseInPlanMode(host.bus, "changes to notes");
	const id = /^(user|project|repository)\//.test(typed) ? typed : `${scope}/${typed}`;
	const known = notes.find((note) => note.id.toLowerCase() === id.toLowerCase());
	if (id.startsWith("repository/")) throw new Error("That note is one of the project's files. Edit the file instead.");
	if (action !== "save" && !known) throw new Error(`There is no note ${id}. List them to see their names.`);
	const [, shelf, name] = /^(user|project)\/([\p{L}\p{N}][\p{L}\p{N}_-]{0,63})$/u.exec(id) ?? [];
	if (!known && !name) throw new Error("Give a name of up to 64 letters, digits and dashes.");
	const path = known?.path ?? join(shelvesOf(host.ctx.cwd)[shelf as typeof scope], `${name}.md`);
	const before = contentOf(path);
	if (action === "save" && before !== undefined)
		throw new Error(`The note ${id} exists. Use replace, or another name.`);

	const after = action === "remove" ? undefined : noteFile({ ...known, ...content, byAgent: true });
	if (after) {
		const text = wording(textOfValid(after));
		const twin = notes.find((note) => note !== known && wording(note.text) === text);
		if (twin) throw new Error(`The note ${twin.id} already says that. Replace it to change when it fires.`);
		await refuseSecrets(host.bus, after);
	}
	await changeNote(host, path, before, after);
	await memory.delivery.refresh();
	return toolResult(`${action === "remove" ? "Removed" : "Saved"} ${id}.`);
}
