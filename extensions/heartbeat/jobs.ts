import type { Host } from "../shared/capability.ts";
import type { Health } from "../shared/contract/core.ts";
import { deliverNews, type News } from "../shared/news.ts";
import { count } from "../shared/text.ts";
import { askBeforeLeaving } from "../shared/ui/leaving.ts";
import { report, showWidget } from "../shared/ui/show.ts";
import type { Job } from "./job.ts";
import type { Mask } from "./log.ts";
import { registry } from "./registry.ts";
import { jobsView, nameOf, takeNews } from "./views.ts";

const NOTICE_LENGTH = 2000;
const ENDED_JOBS_KEPT = 20;

export type Jobs = ReturnType<typeof openJobs>;

const hasNews = ({ state, isReady, told }: Job) => (state === "running" ? isReady && !told.ready : !told.end);

/** Ties the jobs to this Pi session: the widget, the notices, and what happens when the session ends. */
export function openJobs(host: Host) {
	const { pi, bus } = host;
	const shared = registry();
	shared.reconnect?.(bus);
	shared.bus = Promise.resolve(bus);
	const all = () => [...shared.jobs.values()];
	const running = () => all().filter(({ state }) => state === "running");
	const mask = async (): Promise<Mask> => (await bus.ask("guard.masker")) ?? String;
	/** Jobs whose news a tool call is about to give. */
	const awaited = new Set<Job>();
	let ticker: NodeJS.Timeout | undefined;

	async function takeAllNews(): Promise<News | undefined> {
		const hide = all().some(hasNews) ? await mask() : String;
		const due = all().filter((job) => hasNews(job) && !awaited.has(job));
		if (due.length === 0 || host.signal.aborted) return undefined;
		const text = due.map((job) => takeNews(job, NOTICE_LENGTH, hide)).join("\n\n");
		for (const job of due) {
			const tone = job.state === "failed" ? "error" : undefined;
			await report(host, { title: `Job ${nameOf(job)}`, subtitle: job.standing, tone });
		}
		return { text, cause: `Job ${due.map(nameOf).join(", ")}`, wakes: due.some(({ state }) => state !== "cancelled") };
	}
	const tellIfIdle = deliverNews(host, "pylon.job", takeAllNews, shared);

	async function refresh() {
		clearTimeout(ticker);
		if (host.signal.aborted) return;
		const ticks = host.ctx.mode === "tui" && running().length > 0;
		if (ticks || all().some(hasNews)) ticker = setTimeout(refresh, 1000).unref();
		const shown = all().filter(
			({ state, acknowledged }) => state === "running" || (state === "failed" && !acknowledged),
		);
		await showWidget(host, "jobs", shown.length ? jobsView(shown) : undefined);
		await tellIfIdle();
	}

	function watch(job: Job) {
		const onChange = () => {
			bus.publish("job.changed", { id: job.id, state: job.state, todo: job.todo });
			if (job.state !== "running" || job.isReady) bus.publish("files.changed", { paths: [] });
			void refresh();
		};
		job.on("change", onChange);
		host.signal.addEventListener("abort", () => job.off("change", onChange));
		return onChange;
	}

	askBeforeLeaving(host, () => {
		const live = running();
		if (live.length === 0) return undefined;
		return {
			asker: "Heartbeat",
			title: `Leaving this session ends ${count(live.length, "job")}`,
			body: jobsView(live).blocks ?? [],
			choices: [{ id: "end", label: "End them and go on" }],
			// Guard can then still ask about what they planted, which the next session would load.
			accept: () => Promise.all(live.map((job) => job.stop())),
		};
	});
	pi.on("session_shutdown", async ({ reason }) => {
		if (reason === "reload") {
			shared.bus = new Promise((resolve) => {
				shared.reconnect = resolve;
			});
			return;
		}
		shared.bus = undefined;
		await Promise.all(running().map((job) => job.stop()));
		shared.jobs.clear();
	});
	for (const job of running()) watch(job);
	if (shared.jobs.size > 0) void refresh();

	return {
		all,
		running,
		mask,
		refresh,
		nextId: () => ++shared.lastId,

		add(job: Job) {
			const ended = all().filter((known) => known.state !== "running" && !hasNews(known));
			for (const { id } of ended.slice(0, -ENDED_JOBS_KEPT)) shared.jobs.delete(id);
			shared.jobs.set(job.id, job);
			watch(job)();
		},

		find(id: number | string): Job {
			const job = shared.jobs.get(Number(id));
			if (job) return job;
			throw new Error(
				`There is no job ${id}. ${shared.jobs.size ? `Choose from: ${[...shared.jobs.keys()].join(", ")}.` : "None has been started."}`,
			);
		},

		/** Runs `action`, then returns the job's news, which no notice repeats. */
		async newsAfter(job: Job, budget: number, action: () => Promise<unknown>): Promise<string> {
			awaited.add(job);
			try {
				await action();
				return takeNews(job, budget, await mask());
			} finally {
				awaited.delete(job);
			}
		},

		health: (): Health[] => [{ state: "ok", text: `${count(running().length, "job")} running` }],
	};
}
