import type { Host } from "../shared/capability.ts";
import type { Action, Command } from "../shared/commands.ts";
import { report } from "../shared/ui/show.ts";
import type { Job } from "./job.ts";
import type { Jobs } from "./jobs.ts";
import { jobsView, outputOf } from "./views.ts";

export function heartbeatCommand(host: Host, jobs: Jobs): Command {
	async function show(job: Job, budget: number) {
		const { text } = outputOf(job, 0, budget, await jobs.mask());
		job.acknowledged = job.state !== "running";
		await jobs.refresh();
		await report(host, {
			title: `Job ${job.id}`,
			subtitle: job.standing,
			blocks: [
				{ kind: "code", text: job.command },
				{ kind: "text", tone: "muted", text: text || "No output." },
			],
		});
	}

	const onJob = (about: string, act: (job: Job) => unknown): Action => ({
		about,
		usage: "<ID>",
		suggest: () => jobs.all().map(({ id }) => String(id)),
		run: (id) => act(jobs.find(id)),
	});

	const list: Action = {
		about: "List the jobs",
		run: () => report(host, jobs.all().length ? jobsView(jobs.all()) : { title: "There are no jobs." }),
	};
	return {
		bare: list,
		actions: {
			list,
			status: onJob("Show a job, and clear its failure from the widget", (job) => show(job, 800)),
			logs: onJob("Show a job's output", (job) => show(job, 30_000)),
			cancel: onJob("End a job and all its processes", (job) => job.stop()),
		},
	};
}
