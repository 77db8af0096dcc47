// Takes the files, the conversation or both to another point, from /timeline and from Pi's own /tree and /fork.
import { existsSync } from "node:fs";
import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { count, messageOf, shorten } from "../shared/text.ts";
import { ask, confirm } from "../shared/ui/ask.ts";
import { report } from "../shared/ui/show.ts";
import type { Choice } from "../shared/ui/views.ts";
import { type Checkpoint, checkpointAt, inTime, onBranch } from "./history.ts";
import type { Recorder } from "./recorder.ts";
import { carryOut, planRestore, type Restore } from "./restore.ts";
import { leftBlocks, restoreBlocks, titleOf } from "./views.ts";

export interface Trip {
	title: string;
	restore: Restore;
	/** The session entry that the conversation can go to. */
	place?: string;
	/** The ways offered, the usual one first. */
	ways: Way[];
}

const WAYS = {
	files: { label: "Files", detail: "the conversation stays" },
	both: { label: "Files and conversation" },
	conversation: { label: "Conversation", detail: "the files stay" },
	"fork-both": { label: "Fork, with the files" },
	fork: { label: "Fork the conversation", detail: "the files stay" },
} satisfies Record<string, Omit<Choice, "id">>;
type Way = keyof typeof WAYS;

const writesFiles = (way: string) => way === "files" || way.endsWith("both");

// A fork replaces every extension, so what must reach the new Pi session waits here.
const LUGGAGE = Symbol.for("pylon.timeline.luggage.v1");
const holder = globalThis as { [LUGGAGE]?: { to: string; checkpoints: Checkpoint[] } };

export class Traveller {
	readonly #recorder: Recorder;
	/** Set while Timeline itself moves the conversation, so that it does not ask again. */
	#isLeading = false;

	constructor(recorder: Recorder) {
		this.#recorder = recorder;
	}

	/** Asks, and then does what the user chose. */
	async go({ title, restore, place, ways }: Trip, ctx: ExtensionCommandContext): Promise<void> {
		const { host } = this.#recorder;
		const entry = ctx.sessionManager.getEntry(place ?? "");
		const isPossible = (way: Way) => (restore.ready.length > 0 || !writesFiles(way)) && (entry || way === "files");
		const choices = ways.filter(isPossible).map((id) => ({ id, ...WAYS[id] }));
		const body = restoreBlocks(restore);
		if (choices.length === 0)
			return report(host, { title: "There is nothing to change.", blocks: leftBlocks(restore) });
		if (!ctx.hasUI) throw new Error("A restore needs confirmation, and nobody is there to ask.");
		const decision = await confirm(host, { asker: "Timeline", title, body, choices });
		if (!decision.allowed) return;
		const way = decision.choice;
		if (!ctx.isIdle()) throw new Error("The agent has started working, so nothing was changed.");
		const restored = writesFiles(way) ? await carryOut(this.#recorder, restore) : undefined;
		if (!entry || way === "files") return this.#announce(restore);

		const forks = way.startsWith("fork");
		const position = entry.type === "message" && entry.message.role === "user" ? "before" : "at";
		holder[LUGGAGE] = { to: forks ? "fork" : "tree", checkpoints: restored?.checkpoints ?? [] };
		this.#isLeading = true;
		try {
			const { cancelled } = await (forks ? ctx.fork(entry.id, { position }) : ctx.navigateTree(entry.id));
			if (cancelled) throw new Error("Another extension cancelled it.");
		} catch (error) {
			await restored?.rollBack();
			throw new Error(`The conversation could not be moved, so nothing was changed. ${messageOf(error)}`);
		} finally {
			this.#isLeading = false;
			delete holder[LUGGAGE];
		}
	}

	/** Before Pi moves the conversation to an entry. It is cancelled if the files were to come along and cannot. */
	async offerFiles(entryId: string, to: "tree" | "fork"): Promise<{ cancel: boolean } | undefined> {
		if (this.#isLeading) return undefined;
		delete holder[LUGGAGE];
		const { host, tree } = this.#recorder;
		const session = host.ctx.sessionManager;
		const target = checkpointAt(session, entryId);
		const isElsewhere = target && entryId !== session.getLeafId() && target.tree !== inTime(session).at(-1)?.tree;
		// Pi can fork while the agent is still writing.
		const isBusy = to === "fork" && !host.ctx.isIdle();
		if (!isElsewhere || isBusy || !(await tree.store.has(target.tree))) return undefined;
		try {
			const restore = await planRestore(this.#recorder, target, `going back to ${titleOf(target)}`);
			if (restore.ready.length === 0) return undefined;
			const reply = await ask(host, {
				kind: "card",
				asker: "Timeline",
				title: `Take the files to how they were ${titleOf(target)}?`,
				body: restoreBlocks(restore),
				choices: [
					{ id: "stay", label: "Leave the files as they are" },
					{ id: "bring", label: "Bring the files along" },
				],
			});
			if (reply?.id !== "bring") return undefined;
			holder[LUGGAGE] = { to, checkpoints: (await carryOut(this.#recorder, restore)).checkpoints };
			return undefined;
		} catch (error) {
			await report(host, { title: messageOf(error), tone: "error" });
			return { cancel: true };
		}
	}

	/** After the conversation has moved: the restore goes on the new branch too, so that redo works there. */
	arrive(by: "tree" | "fork"): void {
		const { host, tree } = this.#recorder;
		const luggage = holder[LUGGAGE];
		delete holder[LUGGAGE];
		if (luggage?.to === by) this.#recorder.adopt(luggage.checkpoints);
		if (by === "tree" || !existsSync(tree.store.folder)) return;
		// The fork's checkpoints must outlive the Pi session that took them.
		for (const { at, wrote, ...checkpoint } of onBranch(host.ctx.sessionManager)) {
			tree.keeper.keep([checkpoint.tree, ...(wrote ? [wrote.from, wrote.to] : [])], at);
		}
	}

	/** The model would otherwise go on believing in the files as it left them. */
	async #announce({ ready, label }: Restore): Promise<void> {
		const { host } = this.#recorder;
		const paths = shorten(ready.map(({ path }) => path).join(", "), 600).toWellFormed();
		const content = `The user changed files with /timeline (${label}). Read them again before editing: ${paths}`;
		host.pi.sendMessage({ customType: "pylon.timeline", content, display: false });
		await report(host, { title: `Restored ${count(ready.length, "file")}.`, tone: "success" });
	}
}
