// Guard's answers to other capabilities' questions.
import type { Questions } from "../shared/bus.ts";
import type { Clearance, CommandRequest } from "../shared/contract/guard.ts";
import { report } from "../shared/ui/show.ts";
import { unmarked } from "./commands/call.ts";
import { readCommand } from "./commands/judge.ts";
import type { Guard } from "./guard.ts";
import { clearCommand, pathsNamed } from "./shell.ts";

export function openService(guard: Guard) {
	const { host } = guard;
	const unfinished = new Set<(output: string, failed: boolean) => Promise<string | undefined>>();
	// What a command has planted is asked about by the end of the run, even if the command goes on.
	host.pi.on("agent_settled", async () => {
		for (const finish of [...unfinished]) {
			const note = await finish("", false);
			if (note) await report(host, { title: note, tone: "warning" });
		}
		unfinished.clear();
	});
	return {
		async clear({ command, cwd, signal, ...asker }: CommandRequest): Promise<Clearance> {
			const cleared = await clearCommand(guard, command, await guard.situation(asker, cwd, signal));
			if (!cleared.allowed) return cleared;
			unfinished.add(cleared.finish);
			const finish = (output: string, failed: boolean) => {
				unfinished.delete(cleared.finish);
				return cleared.finish(output, failed);
			};
			return { allowed: true, command: cleared.command, finish };
		},
		async address({ asker, url, signal }: Parameters<Questions["guard.address"]>[0]) {
			return guard.clearAddress(url, await guard.situation({ asker }, host.ctx.cwd, signal));
		},
		parse(command: string, cwd: string) {
			const reading = readCommand(command, guard.placeOf({ asker: "Guard" }, cwd));
			const calls = reading.calls.filter(({ program }) => program !== ":");
			return { calls: calls.map(({ program, args }) => [program, ...args].map(unmarked)), paths: pathsNamed(reading) };
		},
	};
}
