import { relative } from "node:path";
import { isKeyRelease, matchesKey } from "@earendil-works/pi-tui";
import type { Command } from "../shared/commands.ts";
import { report } from "../shared/ui/show.ts";
import { NO_CHECKS, verdictReport } from "./present.ts";
import type { Verifier } from "./verifier.ts";
import { type Request, verify } from "./verify.ts";

export function verifyCommand(verifier: Verifier): Command {
	const { host, project } = verifier;
	const findChecks = async () => project.checks((await project.tree.snapshot()).hash);

	async function run(request: Request) {
		if (!host.ctx.isIdle()) throw new Error("The agent is still working. Run /verify when it has finished.");
		const cancel = new AbortController();
		// Pi's own Esc stops only the agent.
		const stopListening = host.ctx.ui.onTerminalInput((key) => {
			if (matchesKey(key, "escape") && !isKeyRelease(key)) cancel.abort();
			return undefined;
		});
		const verdict = await verify(verifier, { ...request, signal: cancel.signal }).finally(stopListening);
		await report(host, verdictReport(verdict, host.signal));
	}

	async function list() {
		const { each } = await findChecks();
		if (each.length === 0) return report(host, { title: `${NO_CHECKS}. Add one with /verify add <command>.` });
		const rows = each.map(({ name, command, cwd }) => [name, command, relative(project.tree.root, cwd) || "."]);
		const columns = ["Check", "Command", "Folder"].map((title) => ({ title }));
		await report(host, { title: "Checks", blocks: [{ kind: "table", columns, rows }] });
	}

	async function setOwn(commands: string[] | undefined) {
		await project.settings.set("verify.checks", commands, "project");
		await list();
	}

	return {
		bare: {
			about: "Run the checks of what changed, or one check",
			usage: "[check]",
			suggest: async () => (await findChecks()).each.map(({ name }) => name),
			run: (name) => run({ checks: name ? [name] : undefined }),
		},
		actions: {
			project: { about: "Run the checks of the whole project", run: () => run({ scope: "project" }) },
			again: { about: "Run them although no file has changed", run: () => run({ again: true }) },
			list: { about: "Show the checks, without running them", run: list },
			add: {
				about: "Add to the project's own list, which replaces the checks found",
				usage: "<command>",
				run: async (command) => setOwn([...((await project.settings.get())["verify.checks"] ?? []), command]),
			},
			reset: { about: "Drop that list", run: () => setOwn(undefined) },
		},
	};
}
