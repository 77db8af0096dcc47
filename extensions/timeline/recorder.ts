import { randomUUID } from "node:crypto";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Host } from "../shared/capability.ts";
import type { RunCause } from "../shared/contract/timeline.ts";
import { oneLine, shorten } from "../shared/text.ts";
import type { Declined, Snapshot } from "../shared/tree/types.ts";
import type { WorkingTree } from "../shared/tree/working-tree.ts";
import { report, showStatus } from "../shared/ui/show.ts";
import type { Status } from "../shared/ui/views.ts";
import type { Checkpoint } from "./history.ts";
import { promptText } from "./prompt-text.ts";

export const CHECKPOINT_ENTRY = "pylon.checkpoint";
const LABEL_LENGTH = 120;
const SLOW_MS = 1000;

/** One prompt, from its arrival to the next one or to the end of the run. Times are `performance.now()`. */
export interface Prompt {
	arrivedAt: number;
	/** The session's leaf when the model began to answer it. */
	leafId: string | null;
	couldChange?: boolean;
	/** The label of a background child that may have changed files before it. */
	background?: string;
	/** The checkpoint before it. */
	opening?: Promise<Checkpoint | undefined>;
}

export type Draft = Omit<Checkpoint, "version" | "id" | "at">;

function causeOf(entry: SessionEntry): string[] {
	const cause = entry.type === "custom_message" && (entry.details as RunCause | undefined)?.cause;
	return typeof cause === "string" ? [cause] : [];
}

/** Takes checkpoints, and tells the user once of each thing that they leave out. */
export class Recorder {
	readonly host: Host;
	readonly tree: WorkingTree;
	readonly #told = new Set<string>();
	#latest: Snapshot | Declined | undefined;
	#lastRecorded: string | undefined;

	constructor(host: Host, tree: WorkingTree) {
		this.host = host;
		this.tree = tree;
	}

	append(draft: Draft): Checkpoint {
		const checkpoint = { ...draft, version: 1 as const, id: randomUUID(), at: Date.now() };
		this.host.pi.appendEntry(CHECKPOINT_ENTRY, checkpoint);
		this.#lastRecorded = checkpoint.tree;
		return checkpoint;
	}

	/** Records a piece of work, if it changed anything. The conversation goes back to where the agent last spoke. */
	appendResult(work: Pick<Draft, "tree" | "since" | "label" | "later">, leafId: string | null): void {
		if (work.tree !== work.since) this.append({ ...work, kind: "result", place: this.#sinceAgent(leafId).agentId });
	}

	/** Adds checkpoints of another branch or Pi session to this one. */
	adopt(checkpoints: Checkpoint[]): void {
		for (const checkpoint of checkpoints) this.host.pi.appendEntry(CHECKPOINT_ENTRY, checkpoint);
	}

	/** The tree now, or an error that says why there is none. */
	async present(): Promise<string> {
		const { hash, declined } = await this.tree.snapshot();
		if (hash === undefined) throw new Error(`This folder has no checkpoints, because ${declined}.`);
		return hash;
	}

	/** Records what has changed since the last checkpoint as the work of a background child. */
	async closeGap(label: string, endedAt: number | undefined, leafId: string | null): Promise<void> {
		const [tree, since] = [await this.#capture(endedAt), this.#lastRecorded];
		if (tree && since) this.appendResult({ tree, since, label: shorten(oneLine(label), LABEL_LENGTH) }, leafId);
	}

	async open({ arrivedAt, leafId, background }: Prompt): Promise<Checkpoint | undefined> {
		if (background) await this.closeGap(background, arrivedAt, leafId);
		const tree = await this.#capture(arrivedAt);
		if (!tree) return undefined;
		const { entries, agentId } = this.#sinceAgent(leafId);
		const typed = entries.find((entry) => promptText(entry, 1) !== undefined);
		// An extension can start a run with a message of its own. Going back to that would put it in the editor.
		const label = promptText(typed, LABEL_LENGTH) ?? shorten(oneLine(entries.flatMap(causeOf)[0] ?? ""), LABEL_LENGTH);
		return this.append({ kind: "prompt", tree, label, place: typed?.id ?? agentId });
	}

	async close(prompt: Prompt, endedAt: number | undefined, leafId: string | null): Promise<void> {
		const opening = await prompt.opening;
		if (!opening) return this.#tellOmissions();
		const tree = await this.#capture(endedAt);
		if (tree) this.appendResult({ tree, since: opening.tree, label: opening.label }, leafId);
		await this.#tellOmissions();
	}

	/** A checkpoint that another capability wants. Within a run, the conversation can only go back to its prompt. */
	async take(label: string, prompt: Prompt | undefined): Promise<boolean> {
		const opening = await prompt?.opening;
		const tree = await this.#capture();
		if (tree) this.append({ kind: "asked", tree, label: shorten(label, LABEL_LENGTH), place: opening?.place });
		return Boolean(tree);
	}

	async #tellOmissions(): Promise<void> {
		const latest = this.#latest;
		if (!latest || this.host.signal.aborted) return;
		const isDeclined = latest.hash === undefined;
		const all = isDeclined ? [latest.declined] : latest.skipped.map(({ path, reason }) => `${path} (${reason})`);
		const news = all.filter((text) => !this.#told.has(text));
		if (news.length === 0) return;
		for (const text of news) this.#told.add(text);
		const named = [...news.slice(0, 5), ...(news.length > 5 ? ["and more: see /timeline list"] : [])].join(", ");
		await report(
			this.host,
			isDeclined
				? { title: `No checkpoints in this folder, because ${named}.`, tone: "warning" }
				: { title: `Checkpoints skip ${named}.` },
		);
	}

	async #capture(since?: number): Promise<string | undefined> {
		const show = (status?: Status) => this.host.signal.aborted || showStatus(this.host, "timeline", status);
		let isSlow = false;
		const timer = setTimeout(() => {
			isSlow = true;
			show({ text: "taking a checkpoint…", tone: "muted" });
		}, SLOW_MS);
		this.#latest = await this.tree.snapshot(since);
		clearTimeout(timer);
		if (isSlow) show();
		return this.host.signal.aborted ? undefined : this.#latest.hash;
	}

	/** The entries since the agent last spoke, the newest first, and the id of its message. */
	#sinceAgent(leafId: string | null): { entries: SessionEntry[]; agentId?: string } {
		const session = this.host.ctx.sessionManager;
		const entries: SessionEntry[] = [];
		for (let entry = session.getEntry(leafId ?? ""); entry; entry = session.getEntry(entry.parentId ?? "")) {
			const role = entry.type === "message" && entry.message.role;
			if (role === "assistant" || role === "toolResult") return { entries, agentId: entry.id };
			entries.push(entry);
		}
		return { entries };
	}
}
