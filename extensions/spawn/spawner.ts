import { existsSync } from "node:fs";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { type Host, takeTurns } from "../shared/capability.ts";
import type { Child } from "../shared/children/child.ts";
import type { Children } from "../shared/children/children.ts";
import { claim } from "../shared/children/claim.ts";
import { CHANGERS } from "../shared/children/tools.ts";
import { linesOf } from "../shared/children/transcript.ts";
import { resolveModel } from "../shared/models.ts";
import { READERS } from "../shared/read-only-tools.ts";
import { newestLines } from "../shared/summary/fit.ts";
import { count, formatCost, formatDuration, messageOf, oneLine, shorten, textOf } from "../shared/text.ts";
import { type ToolResult, toolResult } from "../shared/tool-result.ts";
import type { Input } from "./index.ts";
import { openNotices } from "./notices.ts";
import {
	adoptThread,
	createThread,
	type Kind,
	projectOf,
	sessionsHere,
	shortId,
	THREAD_ENTRY,
	type Thread,
	threadsOnBranch,
} from "./threads.ts";
import { watchForWriters } from "./writers.ts";

const RECENT_LENGTH = 8000;
const MOST_SESSIONS = 15;

interface Run {
	cancel: AbortController;
	/** Set once it has its turn. */
	child?: Child;
	/** Set while it goes on. */
	ended?: Promise<unknown>;
}

/** The actions of `spawn_agent` and `spawn_session`. */
export class Spawner {
	readonly #host: Host;
	readonly #children: Children;
	readonly #notify: ReturnType<typeof openNotices>;
	/** The newest run of each thread, by its id. */
	readonly #runs = new Map<string, Run>();
	/** Threads are made one at a time, so that calls in one batch ask only once about a project. */
	readonly #inTurn = takeTurns();
	/** How many background children may be changing this project's files. */
	#changing = 0;

	constructor(host: Host, children: Children) {
		this.#host = host;
		this.#children = children;
		this.#notify = openNotices(host);
	}

	async act(kind: Kind, input: Input, signal?: AbortSignal): Promise<ToolResult> {
		const { action, id = "", prompt } = input;
		const threads = threadsOnBranch(this.#host).filter((thread) => thread.kind === kind);
		if (action === "list") {
			const lines = newestLines(threads, RECENT_LENGTH, (thread) => this.#status(thread));
			return toolResult(lines.join("\n") || "None on this branch.", count(threads.length, kind));
		}
		if (action === "recent" && kind === "session" && !id) return this.#recentSessions();
		if ((action === "create" || action === "continue") && !prompt?.trim()) throw new Error(`${action} needs a prompt.`);
		if (input.model) resolveModel(this.#host.ctx.modelRegistry, input.model);
		if (action === "create" || action === "adopt") {
			const { thread, session } = await this.#make(kind, input, signal);
			return prompt?.trim()
				? this.#start(thread, input, signal, session)
				: toolResult(`Adopted ${this.#status(thread)}`);
		}
		const thread = threads.find((known) => known.id === shortId(id.trim()));
		if (!thread) throw new Error(`There is no ${kind} "${id}" on this branch. The action list shows them.`);
		if (action === "continue") return this.#start(thread, input, signal);
		if (action === "recent") return toolResult(this.#recent(thread), thread.name);
		if (action === "cancel") {
			this.#runs.get(thread.id)?.cancel.abort();
			await this.#runs.get(thread.id)?.ended;
		}
		return toolResult(this.#status(thread));
	}

	#make(kind: Kind, input: Input, signal?: AbortSignal): Promise<{ thread: Thread; session?: SessionManager }> {
		return this.#inTurn(async () => {
			const made =
				input.action === "adopt"
					? { thread: { ...(await adoptThread(this.#host, input.id?.trim() ?? "", signal)), model: input.model } }
					: await createThread(this.#host, kind, input, signal);
			this.#host.pi.appendEntry(THREAD_ENTRY, made.thread);
			return made;
		});
	}

	#status({ id, name }: Thread): string {
		const { child, ended } = this.#runs.get(id) ?? {};
		const state = ended ? `running: ${child?.step ?? "waiting its turn"}` : (child?.ending?.why ?? "idle");
		return [`${id} "${name}" ${state}`, child && formatDuration(child.ms), child && formatCost(child.cost)]
			.filter(Boolean)
			.join(", ");
	}

	#recent({ file }: Thread): string {
		const branch = existsSync(file) ? SessionManager.open(file).getBranch() : [];
		const lines = branch.flatMap((entry) => (entry.type === "message" ? linesOf(entry.message) : []));
		return newestLines(lines, RECENT_LENGTH, ({ kind, text }) => `${kind}: ${text}`).join("\n") || "Nothing yet.";
	}

	async #recentSessions(): Promise<ToolResult> {
		const sessions = await sessionsHere(this.#host);
		const lines = sessions
			.slice(0, MOST_SESSIONS)
			.map(
				({ id, modified, name, firstMessage }) =>
					`${shortId(id)} ${modified.toISOString().slice(0, 16)} ${shorten(oneLine(name ?? firstMessage), 80)}`,
			);
		if (sessions.length > lines.length) lines.push(`(${sessions.length - lines.length} older left out)`);
		return toolResult(lines.join("\n") || "None.", count(sessions.length, "session"));
	}

	async #start(thread: Thread, input: Input, signal?: AbortSignal, session?: SessionManager): Promise<ToolResult> {
		const { id, kind, file } = thread;
		if (!session && !existsSync(file)) throw new Error(`The file of ${kind} ${id} is gone: ${file}. Create a new one.`);
		if (file === this.#host.ctx.sessionManager.getSessionFile()) throw new Error("That is this session.");
		const release = await claim(file);
		if (!release) throw new Error(`The ${kind} ${id} is still running. Wait for its end, or cancel it.`);
		// With no user, Pi ends as soon as the parent has answered.
		const inBackground = input.background && this.#host.ctx.hasUI;
		const run: Run = { cancel: new AbortController() };
		const stop = AbortSignal.any(signal && !inBackground ? [run.cancel.signal, signal] : [run.cancel.signal]);
		this.#runs.set(id, run);
		const result = this.#work(thread, input, run, stop, session).finally(() => {
			run.ended = undefined;
			release();
		});
		run.ended = Promise.allSettled([result]);
		if (!inBackground) return result;
		const told = this.#announced(thread, result)
			.then(({ content }) => textOf(content), messageOf)
			.then((text) => {
				const { state = "failed", why = "did not start" } = run.child?.ending ?? {};
				const notice = { id, headline: `The ${kind} ${id} "${thread.name}" ${why}.`, text, wakes: state !== "stopped" };
				return run.cancel.signal.aborted ? undefined : this.#notify(notice);
			});
		this.#children.holdShutdown(told);
		return toolResult(
			`Started ${kind} ${id} in the background. You are told when it ends: do not poll.`,
			`${id} started`,
		);
	}

	/** Timeline and Verify count what the child changes, although no prompt is running. */
	#announced({ id, kind, name, cwd, tools = CHANGERS }: Thread, work: Promise<ToolResult>): Promise<ToolResult> {
		const { ctx, bus, signal } = this.#host;
		if (projectOf(cwd) !== projectOf(ctx.cwd) || !tools.some((tool) => CHANGERS.includes(tool))) return work;
		const announce = (hasEnded: boolean) => {
			this.#changing += hasEnded ? -1 : 1;
			if (!signal.aborted)
				bus.publish("child.background", { label: `${kind} ${id}: ${name}`, hasEnded, running: this.#changing });
		};
		announce(false);
		return work.finally(() => announce(true));
	}

	async #work(
		thread: Thread,
		{ prompt = "", model = thread.model }: Input,
		run: Run,
		signal: AbortSignal,
		fresh?: SessionManager,
	) {
		const { ctx, bus } = this.#host;
		const { id, kind, file, cwd, instructions, tools } = thread;
		const choice = model ? resolveModel(ctx.modelRegistry, model) : undefined;
		const root = projectOf(cwd);
		const isHere = root === projectOf(ctx.cwd);
		const search = (isHere && (await bus.ask("discover.tools"))) || [];
		return this.#children.run({ profile: "spawn", task: prompt, signal, choice }, async (child, converse) => {
			run.child = child;
			const session = fresh ?? SessionManager.open(file);
			const outcome = await converse({
				prompt,
				instructions,
				tools: tools ?? [...READERS, ...CHANGERS],
				customTools: search.filter(({ name }) => tools?.includes(name) ?? true),
				cwd,
				project: cwd,
				place: isHere ? undefined : { root },
				session,
				beforeTurn: watchForWriters(session, file),
			});
			return child.result(outcome, `[${kind} ${id}]`);
		});
	}
}
