import { setImmediate } from "node:timers/promises";
import type { Host } from "../../shared/capability.ts";
import type { Action, Command } from "../../shared/commands.ts";
import { meantWord } from "../../shared/misspelling.ts";
import { messageOf } from "../../shared/text.ts";
import { report } from "../../shared/ui/show.ts";
import { decide } from "./approval.ts";
import * as say from "./messages.ts";
import type { Planner } from "./planner.ts";
import { planView, todosView } from "./views.ts";
import { diffSince } from "./work.ts";

/** Headless, Pi exits when a command returns, so the command waits for the run that it started. */
const awaitingRun = (action: Action): Action => ({
	...action,
	async run(argument, ctx) {
		await action.run(argument, ctx);
		await setImmediate();
		if (!ctx.hasUI) await ctx.waitForIdle();
	},
});

async function togglePlanMode(host: Host, planner: Planner): Promise<void> {
	const { phase } = planner.state();
	if (phase === "planning") return planner.tell(say.MODE_MESSAGE, await planner.cancel());
	if (phase !== "proposed") return planner.start("");
	// The shortcut must not throw a finished plan away, so it asks.
	const { summary, text } = await decide(host, planner);
	if (summary === "changes wanted") planner.tell(say.MODE_MESSAGE, text, "/plan deny");
	if (summary === "cancelled") planner.tell(say.MODE_MESSAGE, text);
}

export const planShortcut = (host: Host, planner: Planner): Promise<void> =>
	togglePlanMode(host, planner).catch(async (error) => {
		if (!host.signal.aborted) await report(host, { title: messageOf(error), tone: "error" });
	});

export function planCommand(host: Host, planner: Planner): Command {
	async function review() {
		const { phase, plan, baseTree } = planner.state();
		if (!plan || (phase !== "approved" && phase !== "complete"))
			throw new Error("There is no approved plan to review.");
		const checks = await host.bus.ask("verify.state");
		planner.tell(say.REVIEW_MESSAGE, say.review(plan, await diffSince(host, baseTree), checks), "/plan review");
	}

	function begin(goal: string) {
		const meant = meantWord(goal, Object.keys(command.actions));
		if (meant) throw new Error(`Did you mean /plan ${meant}? If "${goal}" is the goal, say it in more words.`);
		return !goal && planner.state().phase === "proposed" ? togglePlanMode(host, planner) : planner.start(goal);
	}

	const command: Required<Command> = {
		bare: awaitingRun({ about: "Enter plan mode, or reopen the waiting plan", usage: "[goal]", run: begin }),
		actions: {
			status: { about: "Show the plan and its progress", run: () => report(host, planView(planner.state())) },
			approve: awaitingRun({ about: "Approve, and build in a fresh context", run: () => planner.approve("fresh") }),
			"approve-current": awaitingRun({
				about: "Approve, and build in this context",
				run: () => planner.approve("current"),
			}),
			deny: awaitingRun({
				about: "Ask for changes",
				usage: "<feedback>",
				run: async (feedback) => planner.tell(say.MODE_MESSAGE, await planner.requestChanges(feedback), "/plan deny"),
			}),
			cancel: {
				about: "Leave plan mode, or drop the approved plan",
				run: async () => planner.tell(say.MODE_MESSAGE, await planner.cancel()),
			},
			review: awaitingRun({ about: "Check the real diff against the acceptance criteria", run: review }),
		},
	};
	return command;
}

export const todosCommand = (host: Host, planner: Planner): Command => ({
	bare: {
		about: "Show the todos",
		run() {
			const { todos } = planner.state();
			return report(host, todos.length ? todosView(todos) : { title: "There are no todos." });
		},
	},
});
