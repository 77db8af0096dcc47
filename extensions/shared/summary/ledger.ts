import type { UserMessage } from "@earendil-works/pi-ai";
import { type CustomEntry, parseSkillBlock, type SessionEntry } from "@earendil-works/pi-coding-agent";
import { z } from "zod";
import { NO_PLAN, PLAN_ENTRY, PlanState } from "../records/plan.ts";
import { VERIFICATION_ENTRY, Verification } from "../records/verification.ts";
import { WORDS_ENTRY } from "../records/words.ts";
import { textOf } from "../text.ts";
import { type FinishedCall, pairCalls, pathsChangedBy, subjectOf } from "./calls.ts";
import { ORIGIN_ENTRY, type Origin } from "./origin.ts";

/** The `details` of a compaction entry: what later summaries could not work out from the branch. */
export const Additions = z.object({
	version: z.literal(1),
	instructions: z.string().optional(),
	quotes: z.array(z.object({ source: z.string(), text: z.string() })),
});
export type Additions = z.infer<typeof Additions>;

const StoredOrigin = z.object({ version: z.literal(1), timestamp: z.number(), typed: z.string() });
const StoredWords = z.object({
	version: z.literal(1),
	about: z.string(),
	text: z.string(),
	picked: z.string().optional(),
});

export interface Remark {
	entryId: string;
	/**
	 * `picked` is an answer that the user chose from those offered, `injected` a prompt that the user did not type,
	 * `notice` a custom message, and `aside` text between tool calls.
	 */
	speaker: "user" | "picked" | "injected" | "agent" | "aside" | "notice" | "other-branch";
	text: string;
	about?: string;
}

/** Messages whose news the summary has from records, or that come again when needed. An old copy would mislead. */
const RESTATED = /^pylon\.(fold|notes|verify|plan-.*)$/;
const ATTACHED_FILES = /^<file name="[^"\n]+">.*<\/file>\n/s;
const COMMITS = /\bgit\b.*\b(?:commit|cherry-pick|revert)\b/;
const COMMIT_LINE = /^\[[^\]\n]+ [0-9a-f]{7,40}\] .*/gm;
/** How a search or a comparison says "no". */
const SILENT_EXIT = /^(?:\(no output\))?\s*Command exited with code 1$/;

function moveToEnd<Item>(items: Set<Item>, item: Item): void {
	items.delete(item);
	items.add(item);
}

/** What a summary is made of. Building it reads the branch once. */
export class Ledger {
	readonly remarks: Remark[] = [];
	/** These sets and the map hold their newest last. */
	readonly read = new Set<string>();
	readonly changed = new Set<string>();
	readonly commits = new Set<string>();
	readonly failures = new Map<string, FinishedCall>();
	readonly additions: Additions[] = [];
	plan = NO_PLAN;
	verification?: Verification;
	#origin?: Origin;
	readonly #finishedBy = pairCalls();

	constructor(branch: readonly SessionEntry[]) {
		for (const entry of branch) this.#add(entry);
	}

	#add(entry: SessionEntry): void {
		if (entry.type === "custom") this.#addRecord(entry);
		if (entry.type === "custom_message" && !RESTATED.test(entry.customType)) {
			this.#say(entry.id, "notice", textOf(entry.content));
		}
		if (entry.type === "branch_summary") this.#say(entry.id, "other-branch", entry.summary);
		if (entry.type === "compaction") {
			const { data } = Additions.safeParse(entry.details);
			if (data) this.additions.push(data);
		}
		if (entry.type !== "message") return;
		const { message } = entry;
		if (message.role === "user") this.#addPrompt(entry.id, message);
		if (message.role === "assistant") {
			this.#say(entry.id, message.stopReason === "stop" ? "agent" : "aside", textOf(message.content));
		}
		for (const call of this.#finishedBy(message)) this.#addCall(call);
	}

	#say(entryId: string, speaker: Remark["speaker"], text: string, about?: string): void {
		if (text.trim()) this.remarks.push({ entryId, speaker, text, about });
	}

	#addRecord({ id, customType, data }: CustomEntry): void {
		if (customType === PLAN_ENTRY) this.plan = PlanState.safeParse(data).data ?? this.plan;
		if (customType === VERIFICATION_ENTRY) this.verification = Verification.safeParse(data).data;
		if (customType === ORIGIN_ENTRY) this.#origin = StoredOrigin.safeParse(data).data;
		const words = customType === WORDS_ENTRY ? StoredWords.safeParse(data).data : undefined;
		if (words) this.#say(id, words.picked ? "picked" : "user", words.picked ?? words.text, words.about);
	}

	#addPrompt(entryId: string, { content, timestamp }: UserMessage): void {
		const sent = textOf(content);
		const last = this.remarks.at(-1);
		// A command records the words it was given, then sends them as a prompt.
		if (last?.about !== undefined && last.text === sent) return;
		const skill = parseSkillBlock(sent);
		const unexpanded = skill ? `/skill:${skill.name} ${skill.userMessage ?? ""}`.trim() : sent;
		const typed = (this.#origin?.timestamp === timestamp ? this.#origin.typed : unexpanded).replace(ATTACHED_FILES, "");
		this.#origin = undefined;
		this.#say(entryId, "user", typed);
		if (typed !== sent) this.#say(entryId, "injected", sent);
	}

	#addCall(call: FinishedCall): void {
		const subject = subjectOf(call);
		const key = `${call.name} ${subject}`;
		this.failures.delete(key);
		if (call.isError && call.name !== "read" && !SILENT_EXIT.test(call.output)) this.failures.set(key, call);
		if (typeof call.input.command === "string" && COMMITS.test(subject)) {
			for (const line of call.output.match(COMMIT_LINE) ?? []) this.commits.add(line);
		}
		if (call.isError) return;
		if (call.name === "read") moveToEnd(this.read, subject);
		for (const path of pathsChangedBy(call)) {
			moveToEnd(this.changed, path);
			if (this.verification?.state === "passed") this.verification = { ...this.verification, state: "stale" };
		}
	}
}
