// Changes to notes, each recorded in the Pi session so that it can be undone.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname } from "node:path";
import { z } from "zod";
import type { Host } from "../../shared/capability.ts";
import { updateFile } from "../../shared/storage.ts";
import { report } from "../../shared/ui/show.ts";
import { shelvesOf } from "./library.ts";

const CHANGE_ENTRY = "pylon.note-change";

/** A side is absent where the file did not exist. */
const Change = z.object({
	version: z.literal(1),
	path: z.string(),
	before: z.string().optional(),
	after: z.string().optional(),
	isUndo: z.boolean().optional(),
});
type Change = z.infer<typeof Change>;

export const contentOf = (path: string): string | undefined =>
	existsSync(path) ? readFileSync(path, "utf8") : undefined;

async function apply({ pi }: Host, change: Change): Promise<void> {
	const { path, before, after } = change;
	const check = (now: string | undefined) => {
		if (now !== before) throw new Error(`${path} has changed meanwhile, and was left as it is.`);
	};
	if (after === undefined) {
		check(contentOf(path));
		rmSync(path);
	} else {
		await updateFile(path, (bytes) => {
			check(bytes?.toString());
			return after;
		});
	}
	pi.appendEntry(CHANGE_ENTRY, change);
}

/** Writes, replaces or removes a note's file, provided that it still holds `before`. */
export async function changeNote(
	host: Host,
	path: string,
	before: string | undefined,
	after: string | undefined,
): Promise<void> {
	await apply(host, { version: 1, path, before, after });
	const verb = after === undefined ? "Forgot" : before === undefined ? "Saved" : "Replaced";
	await report(host, { title: `${verb} the note "${basename(path, ".md")}".`, subtitle: "/memory undo takes it back" });
}

export async function undoChange(host: Host): Promise<void> {
	const standing: Change[] = [];
	for (const entry of host.ctx.sessionManager.getEntries()) {
		const change =
			entry.type === "custom" && entry.customType === CHANGE_ENTRY ? Change.safeParse(entry.data).data : undefined;
		if (change?.isUndo) standing.pop();
		else if (change) standing.push(change);
	}
	const last = standing.at(-1);
	// A session file can come from elsewhere, and must not name just any file to write.
	if (!last || !Object.values(shelvesOf(host.ctx.cwd)).includes(dirname(last.path))) {
		throw new Error("No note was changed in this session.");
	}
	await apply(host, { ...last, before: last.after, after: last.before, isUndo: true });
	await report(host, { title: `Took back the change to "${basename(last.path, ".md")}".` });
}
