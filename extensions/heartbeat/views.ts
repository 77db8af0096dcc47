import type { JobState } from "../shared/contract/heartbeat.ts";
import { digestLog } from "../shared/log-digest.ts";
import { oneLine, shorten } from "../shared/text.ts";
import type { Mark, Report } from "../shared/ui/views.ts";
import type { Job } from "./job.ts";
import type { Mask } from "./log.ts";

const MARKS: Record<JobState, Mark> = { running: "active", succeeded: "done", failed: "failed", cancelled: "skipped" };
/** How far back a digest looks for failures. */
const SEARCHED = 200_000;

export const nameOf = ({ id, command }: Job): string => `${id}  ${shorten(oneLine(command), 60)}`;

export const jobsView = (jobs: Job[]): Report => ({
	title: "Jobs",
	blocks: [
		{ kind: "list", items: jobs.map((job) => ({ mark: MARKS[job.state], text: nameOf(job), note: job.standing })) },
	],
});

/** The output from `position` on in about `budget` characters: its start, its end and its failures. */
export function outputOf(job: Job, position: number, budget: number, mask: Mask): { text: string; next: number } {
	const { text, skipped, next } = job.log.read(position, SEARCHED, job.state !== "running", mask);
	const digest = digestLog(text, budget).trimEnd();
	const note = skipped ? `[${skipped} earlier characters are left out. Redirect to a file to keep them all.]\n` : "";
	return { text: note + digest, next };
}

/** What the model has not been told of a job, which from then on it has. */
export function takeNews(job: Job, budget: number, mask: Mask): string {
	const { text, next } = outputOf(job, job.told.position, budget, mask);
	job.told = { position: next, ready: job.isReady, end: job.state !== "running" };
	return `Job ${nameOf(job)}: ${job.standing}\n${text || "(no new output)"}`;
}
