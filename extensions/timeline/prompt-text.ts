import { parseSkillBlock, type SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Host } from "../shared/capability.ts";
import { oneLine, shorten, textOf } from "../shared/text.ts";

const NAME_LENGTH = 60;

/** What the user typed, on one line, if the entry is a prompt. */
export function promptText(entry: SessionEntry | undefined, length: number): string | undefined {
	if (entry?.type !== "message" || entry.message.role !== "user") return undefined;
	const text = textOf(entry.message.content);
	const skill = parseSkillBlock(text);
	const typed = skill ? `/skill:${skill.name} ${skill.userMessage ?? ""}` : text;
	return shorten(oneLine(typed.trimStart().slice(0, length * 20)), length);
}

export function nameSession({ pi, ctx }: Host): void {
	const first = ctx.sessionManager.getBranch().find((entry) => promptText(entry, NAME_LENGTH));
	const name = promptText(first, NAME_LENGTH);
	if (name) pi.setSessionName(name.replace(/ \S{0,15}…$/, "…"));
}
