import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Action, Command } from "../shared/commands.ts";
import { count, shorten } from "../shared/text.ts";
import { ask, confirm } from "../shared/ui/ask.ts";
import { report } from "../shared/ui/show.ts";
import type { Block } from "../shared/ui/views.ts";
import { CLEARED_ENTRY, onBranch, type Row, reversible, rowsOf } from "./history.ts";
import type { Recorder } from "./recorder.ts";
import { planRedo, planRestore, planUndo, type Restore } from "./restore.ts";
import type { Traveller } from "./travel.ts";
import { diffBlocks, factsOf, leftBlocks, quoted, titleOf } from "./views.ts";

const [PREVIEW_LINES, DIFF_LINES] = [500, 2000];

/** `settle` returns once the checkpoint of the last prompt has been taken. */
export function timelineCommand(recorder: Recorder, traveller: Traveller, settle: () => Promise<unknown>): Command {
	const { host, tree } = recorder;

	async function checkpoints() {
		await settle();
		return onBranch(host.ctx.sessionManager);
	}

	async function rowAt(typed: string): Promise<Row> {
		const rows = rowsOf(await checkpoints());
		const row = rows.find(({ number }) => String(number) === typed.replace(/^#/, ""));
		if (row) return row;
		const range = rows.length > 1 ? `a number from 1 to ${rows.length}` : "1";
		throw new Error(
			rows[0]
				? `There is no checkpoint "${typed}". Use ${range}: see /timeline list.`
				: "There are no checkpoints yet.",
		);
	}

	function needIdle(ctx: ExtensionCommandContext) {
		if (!ctx.isIdle()) throw new Error("The agent is still working. Stop it with Esc, then try again.");
	}

	async function list() {
		const rows = rowsOf(await checkpoints());
		const snapshot = await tree.snapshot();
		if (rows.length === 0) {
			const why = snapshot.declined ? `, because ${snapshot.declined}` : " yet. One is taken before each prompt";
			return report(host, { title: `There are no checkpoints${why}.` });
		}
		const facts = await factsOf(recorder, rows);
		const table: Block = {
			kind: "table",
			columns: [{ title: "#", align: "right" }, ...["Checkpoint", "When", "Changed", ""].map((title) => ({ title }))],
			rows: rows.map((row, index) => [String(row.number), titleOf(row), ...(facts[index] ?? [])]),
		};
		const skipped =
			snapshot.hash === undefined ? [] : snapshot.skipped.map(({ path, reason }) => `${path} (${reason})`);
		const note: Block[] = skipped[0]
			? [{ kind: "text", tone: "muted", text: shorten(`Skipped: ${skipped.join(", ")}`, 2000) }]
			: [];
		await report(host, { title: "Timeline", subtitle: count(rows.length, "checkpoint"), blocks: [table, ...note] });
	}

	async function browse(ctx: ExtensionCommandContext) {
		const rows = rowsOf(await checkpoints()).reverse();
		if (rows.length === 0 || !ctx.hasUI) return list();
		const facts = await factsOf(recorder, rows);
		const items = rows.map((row, index) => ({
			id: String(row.number),
			label: `${row.number}  ${titleOf(row)}`,
			detail: facts[index]?.filter(Boolean).reverse().join(" · "),
		}));
		const preview = async (id: string) => diffBlocks(recorder, await rowAt(id), PREVIEW_LINES);
		const reply = await ask(host, {
			kind: "picker",
			title: "Timeline: choose a checkpoint to restore",
			items,
			preview,
		});
		if (reply?.id) await restore(await rowAt(reply.id), ctx);
	}

	async function restore(row: Row, ctx: ExtensionCommandContext, forks = false) {
		needIdle(ctx);
		const restore = await planRestore(recorder, row, `restoring ${titleOf(row)}`);
		const title = `${forks ? "Fork from" : "Restore"} checkpoint ${row.number}, ${titleOf(row)}?`;
		const ways = forks ? (["fork-both", "fork"] as const) : (["files", "both", "conversation"] as const);
		await traveller.go({ title, restore, place: row.place, ways: [...ways] }, ctx);
	}

	/** A step with no file left to take back must not stand in the way of the one before it. */
	async function isPassedOver(restore: Restore, step: string): Promise<boolean> {
		if (restore.ready.length > 0) return false;
		const blocks = leftBlocks(restore);
		if (blocks.length > 0) await report(host, { title: `Nothing of ${step} can be taken back.`, blocks });
		return true;
	}

	async function undo(ctx: ExtensionCommandContext) {
		needIdle(ctx);
		const all = await checkpoints();
		for (const result of reversible(all).results) {
			const restore = await planUndo(recorder, result, `undoing ${quoted(result.label)}`);
			if (await isPassedOver(restore, quoted(result.label))) continue;
			const place = all.slice(0, all.indexOf(result)).findLast(({ kind }) => kind === "prompt")?.place;
			return traveller.go({ title: `Undo ${quoted(result.label)}?`, restore, place, ways: ["files", "both"] }, ctx);
		}
		if (all.length === 0) return list();
		await report(host, { title: "There is nothing to undo." });
	}

	async function redo(ctx: ExtensionCommandContext) {
		needIdle(ctx);
		for (const restored of reversible(await checkpoints()).restores) {
			const restore = await planRedo(recorder, restored);
			if (await isPassedOver(restore, restored.label)) continue;
			const trip = { title: `Take back ${restored.label}?`, restore, place: restored.formerPlace };
			return traveller.go({ ...trip, ways: ["both", "files"] }, ctx);
		}
		await report(host, { title: "There is nothing to redo." });
	}

	async function clear(ctx: ExtensionCommandContext) {
		needIdle(ctx);
		await settle();
		if (!ctx.hasUI) throw new Error("Clearing needs confirmation, and nobody is there to ask.");
		const { allowed } = await confirm(host, {
			asker: "Timeline",
			title: "Delete this session's checkpoints?",
			body: [{ kind: "text", text: "Your files stay as they are. Undo and redo start afresh." }],
			choices: [{ id: "clear", label: "Delete them" }],
			dangerous: true,
		});
		if (!allowed) return;
		host.pi.appendEntry(CLEARED_ENTRY, { version: 1 });
		tree.keeper.release();
		// The first capture keeps the files as they are now, and the second has the store notice what is gone.
		const isFreed = !(await tree.snapshot()).hash || (await tree.keeper.tidyNow());
		await tree.snapshot();
		const rest = isFreed
			? ""
			: " The store is in use elsewhere, so the last hour's space is freed at the next tidying.";
		await report(host, { title: `Checkpoints cleared.${rest}` });
	}

	const numbered = (about: string, run: (row: Row, ctx: ExtensionCommandContext) => unknown): Action => ({
		about,
		usage: "<N>",
		suggest: async () =>
			rowsOf(await checkpoints())
				.map(({ number }) => String(number))
				.reverse(),
		run: async (typed, ctx) => run(await rowAt(typed), ctx),
	});

	return {
		bare: { about: "Browse the checkpoints", run: (_, ctx) => browse(ctx) },
		actions: {
			list: { about: "List them, with their numbers", run: list },
			diff: numbered("Show what changed up to one", async (row) => {
				const blocks = await diffBlocks(recorder, row, DIFF_LINES);
				await report(host, { title: `Checkpoint ${row.number}`, subtitle: titleOf(row), blocks });
			}),
			restore: numbered("Go back to one: files, conversation or both", restore),
			fork: numbered("Start a new session from one", (row, ctx) => restore(row, ctx, true)),
			undo: { about: "Take back the last prompt that changed files", run: (_, ctx) => undo(ctx) },
			redo: { about: "Take back the last undo or restore", run: (_, ctx) => redo(ctx) },
			clear: { about: "Delete this session's checkpoints", run: (_, ctx) => clear(ctx) },
		},
	};
}
