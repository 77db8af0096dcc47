import type { Static } from "typebox";
import type { Host } from "../shared/capability.ts";
import { shellPathOf } from "../shared/programs.ts";
import { toolResult } from "../shared/tool-result.ts";
import type { Parameters } from "./index.ts";
import { Job, type Launch } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import { registry } from "./registry.ts";

const MOST_RUNNING = 8;
const LONGEST_SECONDS = 86_400;
const LONGEST_WAIT_SECONDS = 600;
const STATUS_LENGTH = 8000;

export function jobTools(host: Host, jobs: Jobs) {
	function checkRoom() {
		if (jobs.running().length >= MOST_RUNNING)
			throw new Error(`${MOST_RUNNING} jobs are running, which is the most. Cancel one first.`);
	}

	return {
		async start({ command, ready, todo, timeoutSeconds = 7200 }: Static<Parameters["start"]>, signal?: AbortSignal) {
			if (!(timeoutSeconds > 0 && timeoutSeconds <= LONGEST_SECONDS))
				throw new Error(`timeoutSeconds must be from 1 to ${LONGEST_SECONDS}.`);
			checkRoom();
			const { cwd } = host.ctx;
			const clearance = await host.bus.ask("guard.clear", { asker: "Heartbeat", command, cwd, signal });
			if (clearance?.allowed === false) throw new Error(clearance.reason);
			checkRoom();
			const { shellCommandPrefix } = host.pi.getSettings();
			const wrapped = [shellCommandPrefix, clearance?.command ?? command].filter(Boolean).join("\n");
			const job = new Job(jobs.nextId(), command, todo);
			const finish: Launch["finish"] = async (output, failed) =>
				clearance && (await registry().bus)?.ask("guard.finish", clearance.receipt, output, failed);
			job.start({ wrapped, cwd, shellPath: shellPathOf(host.pi), ready, timeoutSeconds, finish });
			jobs.add(job);
			// Headless, Pi exits with the agent's last word, and there is nobody left to wake.
			const next = host.ctx.hasUI
				? `You will be told when it ${ready ? "is ready or " : ""}ends.`
				: "It is ended when you finish, so wait for what you need of it with heartbeat_status and waitSeconds.";
			return toolResult(`Job ${job.id} started. ${next}`, `job ${job.id}`);
		},

		async status({ id, pattern, waitSeconds = pattern ? 60 : 0 }: Static<Parameters["status"]>, signal?: AbortSignal) {
			const job = jobs.find(id);
			const timeout = AbortSignal.timeout(Math.ceil(Math.max(0, Math.min(waitSeconds, LONGEST_WAIT_SECONDS)) * 1000));
			let found = false;
			const news = await jobs.newsAfter(job, STATUS_LENGTH, async () => {
				found = await job.waitFor(pattern, AbortSignal.any([timeout, host.signal, signal ?? timeout]));
			});
			return toolResult(
				pattern ? `${news}\n[The pattern ${found ? "appeared" : "has not appeared"}.]` : news,
				job.standing,
			);
		},

		async cancel(id: number) {
			const job = jobs.find(id);
			return toolResult(await jobs.newsAfter(job, STATUS_LENGTH / 8, () => job.stop()), job.standing);
		},
	};
}
