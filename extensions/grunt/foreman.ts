import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Host, takeTurns } from "../shared/capability.ts";
import type { Children } from "../shared/children/children.ts";
import { openSettings, type Settings } from "../shared/settings/settings.ts";
import { messageOf } from "../shared/text.ts";
import { merge } from "../shared/tree/copy.ts";
import { openTree } from "../shared/tree/open.ts";
import { planWrites } from "../shared/tree/plan-writes.ts";
import { Store } from "../shared/tree/store.ts";
import type { Change } from "../shared/tree/types.ts";
import { writeChanges } from "../shared/tree/write.ts";
import { report } from "../shared/ui/show.ts";
import { SETTINGS } from "./settings.ts";
import { workDirectly, workInIsolation } from "./worker.ts";
import { Worktree } from "./worktree.ts";

/** Hands out Grunt's tasks, and brings their results into the working tree one after another. */
export class Foreman {
	readonly host: Host;
	readonly #settings: Settings<typeof SETTINGS>;
	readonly #inTurn = takeTurns();

	constructor(host: Host) {
		this.host = host;
		this.#settings = openSettings(host, SETTINGS);
	}

	async store(): Promise<Store> {
		return (await openTree(this.host)).store;
	}

	async assign(children: Children, input: { task: string; checks?: string[] }, signal?: AbortSignal) {
		const [values, { root }] = await Promise.all([this.#settings.get(), openTree(this.host)]);
		const isDirect = values["grunt.mode"] === "direct";
		if (!isDirect && !existsSync(join(root, ".git"))) {
			throw new Error(
				"Grunt needs a Git repository for its worktree. The user can run git init, or /grunt direct to let it change files in place.",
			);
		}
		const run = () =>
			children.run({ profile: "grunt", task: input.task, signal }, (child, converse) => {
				const job = { ...input, foreman: this, child, converse };
				return isDirect ? workDirectly(job) : workInIsolation(job, values["grunt.setup"]);
			});
		return isDirect ? this.#inTurn(run) : run();
	}

	/** Merges changes into the working tree, and returns the paths in conflict. With any, nothing is written unless asked. */
	integrate(
		changes: Change[],
		label: string,
		{ marksConflicts = false, signal = this.host.signal } = {},
	): Promise<string[]> {
		return this.#inTurn(async () => {
			const { bus } = this.host;
			if (await bus.ask("plan.readOnly")) throw new Error("Plan mode is on, and nothing may be changed.");
			const tree = await openTree(this.host);
			await bus.ask("timeline.checkpoint", `before ${label}`);
			const present = await tree.snapshot();
			if (present.declined !== undefined) throw new Error(`The files cannot be read, because ${present.declined}.`);
			const merged = await merge(tree.store, changes, present.hash, marksConflicts);
			const { ready, left } = await planWrites(tree.root, merged.changes);
			const conflicts = [...new Set([...merged.conflicts, ...left.map(({ path }) => path)])];
			if (conflicts.length > 0 && !marksConflicts) return conflicts;
			signal.throwIfAborted();
			// Once begun, the writing is not cut short by the end of the session, as that of its store would be.
			await writeChanges(new Store(tree.store.folder), tree.root, ready);
			bus.publish("files.changed", { paths: ready.map(({ path }) => path) });
			return conflicts;
		});
	}

	/** Turns the worktrees that a crashed Pi left into patches. */
	async recover(): Promise<void> {
		for await (const worktree of Worktree.abandoned()) {
			try {
				const work = await worktree.work();
				if (work.changes.length > 0) {
					await worktree.keep(work, "Pi ended during the run");
					await this.#warn(`Grunt's unfinished work on ${worktree.root} is kept: see /grunt patches there.`);
				}
				if (work.unstored.length > 0)
					await this.#warn(`Grunt's secret or very large files are in ${worktree.setAside(work.unstored)}`);
				await this.discard(worktree);
			} catch (error) {
				await this.#warn(`Grunt's unfinished work stays in ${worktree.folder}: ${messageOf(error)}`);
			}
		}
	}

	/** A folder that cannot be removed is no reason to withhold a result. */
	discard(worktree: Worktree): Promise<void> {
		return worktree.remove().catch((error) => this.#warn(`A worktree could not be removed: ${messageOf(error)}`));
	}

	async #warn(title: string): Promise<void> {
		await report(this.host, { title, tone: "warning" });
	}
}
