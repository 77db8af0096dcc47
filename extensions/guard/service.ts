// Guard's answers to other capabilities' questions.
import type { Questions } from "../shared/bus.ts";
import type { Clearance, CommandRequest } from "../shared/contract/guard.ts";
import { report } from "../shared/ui/show.ts";
import { finishCommand, type Receipt } from "./aftermath.ts";
import { unmarked } from "./commands/call.ts";
import { readCommand } from "./commands/judge.ts";
import type { Guard } from "./guard.ts";
import { clearCommand, pathsNamed } from "./shell.ts";

export function openService(guard: Guard) {
	const { host } = guard;
	const unfinished = new Set<Receipt>();
	// What a command has planted is asked about by the end of the run, even if the command goes on.
	host.pi.on("agent_settled", async () => {
		for (const receipt of [...unfinished]) {
			const note = await finish(receipt, "", false);
			if (note) await report(host, { title: note, tone: "warning" });
		}
	});

	function finish(receipt: Receipt, output: string, failed: boolean) {
		unfinished.delete(receipt);
		return finishCommand(guard, receipt, output, failed);
	}

	return {
		async clear({ command, cwd, signal, ...asker }: CommandRequest): Promise<Clearance> {
			const cleared = await clearCommand(guard, command, await guard.situation(asker, cwd, signal));
			if (!cleared.allowed) return cleared;
			const { receipt } = cleared;
			unfinished.add(receipt);
			return { allowed: true, command: cleared.command, receipt, finish: finish.bind(undefined, receipt) };
		},
		finishLater(kept: object, output: string, failed: boolean) {
			const receipt = kept as Receipt;
			unfinished.delete(receipt);
			// The call that began the command is long over, and its being aborted must not answer the card.
			return finish({ ...receipt, situation: { ...receipt.situation, signal: undefined } }, output, failed);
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
