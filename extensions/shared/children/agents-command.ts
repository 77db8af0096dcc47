import type { Host } from "../capability.ts";
import type { Command } from "../commands.ts";
import { report } from "../ui/show.ts";
import type { Children } from "./children.ts";
import { listView, transcriptView } from "./views.ts";

export function agentsCommand(host: Host, { all }: Children): Command {
	const running = () => all.filter(({ endedAt }) => !endedAt);
	const numbers = (children: typeof all) => children.map(({ id }) => String(id));

	/** Takes "2", "#2" or "Scout 2" off the start of what was typed. */
	function named(typed: string) {
		const [, id, rest = ""] = /^(?:[a-z]+ *|#)?(\d+)\b[\s:]*(.*)$/is.exec(typed) ?? [];
		const child = all.find((candidate) => candidate.id === Number(id));
		if (!child) throw new Error(`There is no agent "${id ?? typed}". /agents lists them.`);
		return { child, rest };
	}

	function atWork(typed: string) {
		const found = named(typed);
		if (found.child.endedAt) throw new Error(`${found.child.name} has ended.`);
		return found;
	}

	return {
		bare: { about: "List the child agents", run: () => report(host, listView(all)) },
		actions: {
			show: {
				about: "Show an agent's transcript",
				usage: "<number>",
				suggest: () => numbers(all),
				run: (typed) => report(host, transcriptView(named(typed).child)),
			},
			steer: {
				about: "Tell an agent something before its next step",
				usage: "<number> <text>",
				suggest: () => numbers(running()),
				run(typed) {
					const { child, rest } = atWork(typed);
					if (!rest) throw new Error("Usage: /agents steer <number> <text>");
					child.inbox.push(rest);
					return report(host, { title: `${child.name} gets that before its next step.` });
				},
			},
			stop: {
				about: "Stop an agent; what it has done is kept",
				usage: "<number>|all",
				suggest: () => [...numbers(running()), "all"],
				run(typed) {
					const children = typed.toLowerCase() === "all" ? running() : [atWork(typed).child];
					for (const child of children) child.stop("stopped", "was stopped by the user");
					const names = children.map(({ name }) => name).join(", ");
					return report(host, { title: names ? `Stopped ${names}.` : "No agent is at work." });
				},
			},
		},
	};
}
