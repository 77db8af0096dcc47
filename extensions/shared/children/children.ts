import { setTimeout as sleep } from "node:timers/promises";
import type { Host } from "../capability.ts";
import type { Assignment, Brief, Outcome } from "../contract/children.ts";
import { messageOf, oneLine, shorten } from "../text.ts";
import { showWidget } from "../ui/show.ts";
import { Child } from "./child.ts";
import { mainChoice, roleChoice } from "./choice.ts";
import { Conversation } from "./conversation.ts";
import { countRuns, recordOf } from "./records.ts";
import { budgetOf, openChildSettings } from "./settings.ts";
import { liveView } from "./views.ts";

const MOST_REMEMBERED = 50;
const MOST_AT_ONCE = 50;
const REDRAW_MS = 250;
/** How long the end of a Pi session waits for children to put their work away. */
const FAREWELL_MS = 20_000;

/** Has a child's model work on a brief. It never rejects. */
export type Converse = (brief: Brief) => Promise<Outcome>;

/** The one runner of a Pi session. Get it from `joinChildren`. */
export class Children {
	/** Those that are at work or waiting, and the newest that have ended. The oldest come first. */
	readonly all: Child[] = [];
	readonly #host: Host;
	readonly #settings: ReturnType<typeof openChildSettings>;
	/** For each child that has not ended, in order of arrival, the promise that it does. */
	readonly #live = new Map<Child, Promise<void>>();
	readonly #farewells = new Set<Promise<unknown>>();
	#lastId: number;
	#ticker: NodeJS.Timeout | undefined;
	#drawn: string | undefined;

	constructor(host: Host) {
		this.#host = host;
		this.#settings = openChildSettings(host);
		this.#lastId = countRuns(host.ctx.sessionManager.getEntries());
		host.pi.on("session_shutdown", async () => {
			for (const child of this.#live.keys()) child.stop("stopped", "was stopped: the Pi session ended or reloaded");
			await Promise.race([
				Promise.allSettled([...this.#live.values(), ...this.#farewells]),
				sleep(FAREWELL_MS, undefined, { ref: false }),
			]);
		});
	}

	/** Runs `work` as a child once there is room: it is listed, shown and can be stopped until `work` ends. */
	async run<Result>(
		{ profile, task, signal, choice: given }: Assignment,
		work: (child: Child, converse: Converse) => Promise<Result>,
	): Promise<Result> {
		const host = this.#host;
		const values = await this.#settings.get();
		host.signal.throwIfAborted();
		if (!task.trim()) throw new Error("The task is empty. Say what is to be done.");
		if (this.#live.size >= MOST_AT_ONCE)
			throw new Error(`${MOST_AT_ONCE} children are under way. Wait for some to end.`);
		const choice =
			given ?? (profile === "spawn" ? mainChoice(host) : roleChoice(host, profile, values[`${profile}.model`]));
		const budget = budgetOf(profile, values);
		const child = new Child({ id: ++this.#lastId, profile, task: shorten(oneLine(task), 200), choice, budget });
		const ended = Promise.withResolvers<void>();
		const cancel = () => child.stop("stopped", "was cancelled");
		host.pi.appendEntry(recordOf(profile), { version: 1, id: child.id });
		this.all.push(child);
		this.#live.set(child, ended.promise);
		signal?.addEventListener("abort", cancel);
		if (signal?.aborted) cancel();
		this.#draw();
		try {
			await this.#waitForRoom(child, values["agents.maxParallel"]);
			child.step = "starting";
			return await work(child, (brief) => new Conversation(host, child, brief, values["agents.silenceSeconds"]).run());
		} catch (error) {
			child.stop("failed", `failed: ${messageOf(error)}`);
			throw child.ending?.state === "failed" ? error : child.signal.reason;
		} finally {
			signal?.removeEventListener("abort", cancel);
			child.endedAt = performance.now();
			this.#live.delete(child);
			if (this.all.length > MOST_REMEMBERED + this.#live.size) {
				this.all.splice(
					this.all.findIndex(({ endedAt }) => endedAt),
					1,
				);
			}
			this.#draw();
			ended.resolve();
		}
	}

	/** Has the end of the Pi session also wait for what follows a child's end, such as telling the parent. */
	holdShutdown(until: Promise<unknown>): void {
		this.#farewells.add(until);
		void Promise.allSettled([until]).then(() => this.#farewells.delete(until));
	}

	async #waitForRoom(child: Child, limit: number): Promise<void> {
		const stopped = new Promise((resolve) => child.signal.addEventListener("abort", resolve));
		while (!child.signal.aborted && [...this.#live.keys()].indexOf(child) >= limit) {
			await Promise.race([stopped, ...this.#live.values()]);
		}
		child.signal.throwIfAborted();
	}

	#draw(): void {
		clearTimeout(this.#ticker);
		if (this.#host.signal.aborted) return;
		const view = this.#live.size > 0 ? liveView([...this.#live.keys()]) : undefined;
		if (view) this.#ticker = setTimeout(() => this.#draw(), REDRAW_MS).unref();
		if (JSON.stringify(view) !== this.#drawn) void showWidget(this.#host, "agents", view);
		this.#drawn = JSON.stringify(view);
	}
}
