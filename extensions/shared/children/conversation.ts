import { setTimeout as sleep } from "node:timers/promises";
import { aborted } from "node:util";
import type { AssistantMessage, Usage } from "@earendil-works/pi-ai";
import type { AgentSession, AgentSessionEvent } from "@earendil-works/pi-coding-agent";
import type { Host } from "../capability.ts";
import type { Brief, Ending, Outcome } from "../contract/children.ts";
import { keepEnds } from "../summary/fit.ts";
import { formatDuration, messageOf, oneLine, shorten, textOf } from "../text.ts";
import type { Child } from "./child.ts";
import { Meter } from "./meter.ts";
import { recordOf } from "./records.ts";
import { type Around, openSession } from "./session.ts";
import { CHANGERS } from "./tools.ts";
import { callText, linesOf } from "./transcript.ts";

const TICK_MS = 100;
/** How long a stopped child's provider and commands get to end, before it is left behind. */
const GRACE_MS = 1500;
const REPORT_NOW =
	"Your budget is nearly spent. Call no more tools: report now what you found or did, and what is left.";

/** A child's model at work on one brief, within its budget. */
export class Conversation {
	readonly #host: Host;
	readonly #child: Child;
	readonly #brief: Brief;
	readonly #silenceSeconds: number;
	readonly #meter: Meter;
	/** The calls that are being judged, which may mean that the user is being asked. The clock stands meanwhile. */
	readonly #judged = new Set<string>();
	/** Seconds since the model last sent something, while a request is open. */
	#silence: number | undefined;
	/** Set once it has been told to report, with the turns that it has taken since. */
	#told: { scarce: string; turns: number } | undefined;
	#wasInterrupted = false;
	#last: AssistantMessage | undefined;
	#said = "";

	constructor(host: Host, child: Child, brief: Brief, silenceSeconds: number) {
		this.#host = host;
		this.#child = child;
		this.#brief = brief;
		this.#silenceSeconds = silenceSeconds;
		this.#meter = new Meter(child.budget);
	}

	async run(): Promise<Outcome> {
		const child = this.#child;
		let session: AgentSession | undefined;
		try {
			const opened = await openSession(this.#host, child, this.#brief, this.#around());
			session = opened;
			opened.subscribe((event) => this.#follow(opened, event));
			const talk = this.#talk(opened);
			await Promise.race([talk, aborted(child.signal, talk)]);
			if (child.signal.aborted) await Promise.race([Promise.all([opened.abort(), talk]), sleep(GRACE_MS)]);
		} catch (error) {
			child.stop("failed", `failed: ${messageOf(error)}`);
		} finally {
			session?.dispose();
		}
		child.ending ??= this.#ending();
		return { ...child.ending, text: keepEnds(this.#said, child.budget.characters) };
	}

	#ending(): Ending {
		if (this.#told) return { state: "spent", why: `ran out of ${this.#told.scarce}, and may not be done` };
		if (this.#last?.stopReason === "length") return { state: "spent", why: "was cut off at its limit of output" };
		const hasReported = textOf(this.#last?.content ?? "").trim();
		return hasReported ? { state: "done", why: "finished" } : { state: "failed", why: "ended without a report" };
	}

	async #talk(session: AgentSession): Promise<void> {
		const child = this.#child;
		let prompt: string | undefined = this.#brief.prompt;
		while (prompt && !child.signal.aborted) {
			await this.#prompt(session, prompt);
			if (this.#wasInterrupted && !child.signal.aborted) await this.#prompt(session, REPORT_NOW);
			if (this.#last?.stopReason === "error") {
				child.stop(
					"failed",
					`failed: ${shorten(oneLine(this.#last.errorMessage ?? "the provider gave no cause"), 400)}`,
				);
			}
			if (child.signal.aborted) return;
			const mayGoOn = !this.#told && !this.#meter.scarce;
			const more = await this.#brief.review?.(mayGoOn);
			prompt = mayGoOn ? [more, ...child.inbox.splice(0)].filter(Boolean).join("\n\n") : undefined;
		}
	}

	async #prompt(session: AgentSession, text: string): Promise<void> {
		// Counting ticks, not reading a clock, leaves out the time that a laptop sleeps.
		const clock = setInterval(() => this.#tick(session), TICK_MS).unref();
		const stopClock = () => clearInterval(clock);
		this.#child.signal.addEventListener("abort", stopClock);
		await session.prompt(text, { expandPromptTemplates: false, source: "extension" }).finally(stopClock);
		this.#child.signal.removeEventListener("abort", stopClock);
	}

	#tick(session: AgentSession): void {
		const meter = this.#meter;
		if (this.#judged.size > 0) return;
		meter.seconds += TICK_MS / 1000;
		if (meter.isOutOfTime) this.#child.stop("spent", "ran out of time");
		if (this.#silence !== undefined) {
			this.#silence += TICK_MS / 1000;
			if (this.#silence < this.#silenceSeconds) return;
			this.#child.stop("failed", `failed: its model sent nothing for ${formatDuration(this.#silenceSeconds * 1000)}`);
		} else if (meter.scarce === "time" && !this.#told) {
			// A command that is still running would use up the time for the report.
			this.#told = { scarce: "time", turns: 0 };
			this.#wasInterrupted = true;
			void session.abort();
		}
	}

	#around(): Around {
		return {
			before: (pi) => {
				pi.on("tool_call", async ({ toolCallId }) => {
					if (this.#told) return { block: true, reason: REPORT_NOW };
					this.#judged.add(toolCallId);
					await this.#brief.ready;
					return this.#child.signal.aborted ? { block: true, reason: "Stopped." } : undefined;
				});
			},
			after: (pi) => void pi.on("tool_call", ({ toolCallId }) => void this.#judged.delete(toolCallId)),
		};
	}

	#follow(session: AgentSession, event: AgentSessionEvent): void {
		const child = this.#child;
		if (event.type === "turn_start") this.#startTurn(session);
		if (event.type === "message_update" && event.message.role === "assistant") {
			this.#silence = 0;
			if (event.assistantMessageEvent.type === "text_delta") child.step = "writing";
		}
		if (event.type === "message_end") {
			child.transcript.push(...linesOf(event.message));
			if (event.message.role === "assistant") this.#heard(event.message);
		}
		if (event.type === "tool_execution_start")
			child.step = callText({ name: event.toolName, arguments: event.args ?? {} });
		if (event.type === "tool_execution_end") this.#endCall(event.toolCallId, event.toolName);
		if (event.type === "turn_end") this.#endTurn(session, event.toolResults.length > 0);
		if (event.type === "auto_retry_start") child.step = `retrying: ${oneLine(event.errorMessage)}`;
		if (event.type === "compaction_start") child.step = "compacting";
		if (event.type === "compaction_end" && event.result?.usage) {
			this.#meter.addTurn(event.result.usage.cost.total);
			this.#bill({ provider: child.choice.model.provider, model: child.choice.model.id, usage: event.result.usage });
		}
	}

	#endCall(id: string, toolName: string): void {
		this.#judged.delete(id);
		// The index and the checks' mark would otherwise not hear of changes that no call of the parent's made.
		const mayHaveChanged = !this.#brief.place?.confined && [...CHANGERS, "apply_patch"].includes(toolName);
		if (mayHaveChanged) this.#host.bus.publish("files.changed", { paths: [] });
	}

	#startTurn(session: AgentSession): void {
		this.#child.step = "thinking";
		this.#silence = 0;
		try {
			this.#brief.beforeTurn?.();
		} catch (error) {
			this.#child.stop("failed", `failed: ${messageOf(error)}`);
		}
		// A stop that came while the prompt was being prepared found no run to abort.
		if (this.#child.signal.aborted) void session.abort();
	}

	#heard(message: AssistantMessage): void {
		this.#silence = undefined;
		this.#last = message;
		this.#said = textOf(message.content).trim() || this.#said;
		this.#meter.addTurn(message.usage.cost.total);
		this.#bill({ ...message, model: message.responseModel ?? message.model });
	}

	/** Request by request, so that the footer is live and a crash hides no cost. */
	#bill({ provider, model, usage }: { provider: string; model: string; usage: Usage }): void {
		const child = this.#child;
		child.cost += usage.cost.total;
		if (usage.totalTokens === 0) return;
		this.#host.pi.appendUsage({ kind: recordOf(child.profile), provider, model, usage, note: child.name });
	}

	#endTurn(session: AgentSession, hasCalled: boolean): void {
		const steer = (content: string) => session.agent.steer({ role: "user", content, timestamp: Date.now() });
		for (const words of this.#child.inbox.splice(0)) steer(`The user says: ${words}`);
		if (!hasCalled) return;
		const { scarce } = this.#meter;
		if (this.#told) {
			if (++this.#told.turns > 1 + Number(this.#wasInterrupted))
				this.#child.stop("spent", `ran out of ${this.#told.scarce}`);
		} else if (scarce) {
			this.#told = { scarce, turns: 0 };
			steer(REPORT_NOW);
		}
	}
}
