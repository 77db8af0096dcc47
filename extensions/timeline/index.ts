import type { Facts } from "../shared/bus.ts";
import { capability, load, once } from "../shared/capability.ts";
import type { Prompt } from "./recorder.ts";

/** A checkpoint waits this long into the model's answer, so that loading never holds up its first words. */
const HEAD_START_MS = 250;
/** Marks a run that ended in good order on a tool's result, which would otherwise pass for a crash. */
const ENDED_ENTRY = "pylon.run-ended";

export default capability((host) => {
	const { pi, bus } = host;
	const recorder = once(async () => {
		const [{ Recorder }, { openTree }] = [
			await load(() => import("./recorder.ts")),
			await load(() => import("../shared/tree/open.ts")),
		];
		return new Recorder(host, await openTree(host));
	});
	const traveller = once(async () => new (await load(() => import("./travel.ts"))).Traveller(await recorder()));
	const changes = once(() => load(() => import("../shared/read-only-tools.ts")));
	let prompt: Prompt | undefined;
	let timer: NodeJS.Timeout | undefined;
	let [arrivedAt, endedAt]: (number | undefined)[] = [];
	let [isRunning, endsOnResult] = [false, false];
	/** The latest news of background children. It stays until all that they changed has been recorded. */
	let background: Facts["child.background"] | undefined;
	host.signal.addEventListener("abort", () => clearTimeout(timer));

	/** Takes the checkpoint before the present prompt, unless that has been done. */
	async function open() {
		clearTimeout(timer);
		const opened = prompt;
		if (opened) opened.opening ??= recorder().then((it) => it.open(opened));
		await opened?.opening;
	}

	async function close(since: number | undefined) {
		const closed = prompt;
		if (!closed?.couldChange) return;
		closed.couldChange = false;
		await (await recorder()).close(closed, since, host.ctx.sessionManager.getLeafId());
	}

	async function recordBackground() {
		const news = background;
		if (!news) return;
		await open();
		await (await recorder()).closeGap(news.label, undefined, host.ctx.sessionManager.getLeafId());
		if (background === news && news.running === 0) background = undefined;
	}

	bus.subscribe("child.background", async (news) => {
		background = news;
		if (!isRunning) await recordBackground();
	});
	pi.on("agent_start", () => {
		if (!isRunning) arrivedAt = performance.now();
		[isRunning, endedAt] = [true, undefined];
	});
	pi.on("message_start", async ({ message }, ctx) => {
		if (message.role === "user") {
			// A prompt that was queued behind another gets checkpoints of its own.
			arrivedAt ??= performance.now();
			await close(arrivedAt);
		}
		if (message.role !== "assistant" || arrivedAt === undefined) return;
		clearTimeout(timer);
		prompt = { arrivedAt, leafId: ctx.sessionManager.getLeafId(), background: background?.label };
		arrivedAt = undefined;
		// Should this fail, whoever needs the checkpoint next is told.
		timer = setTimeout(() => Promise.allSettled([open()]), HEAD_START_MS).unref();
		if (!pi.getSessionName()) (await load(() => import("./prompt-text.ts"))).nameSession(host);
	});
	pi.on("tool_call", async ({ toolName }, ctx) => {
		const current = prompt;
		if (current && (await (await changes()).holdChange(pi, ctx, toolName, open))) current.couldChange = true;
	});
	pi.on("agent_end", ({ messages }) => {
		endedAt = performance.now();
		endsOnResult =
			messages.findLast(({ role }) => role === "assistant" || role === "toolResult")?.role === "toolResult";
	});
	pi.on("agent_settled", async () => {
		isRunning = false;
		await close(endedAt);
		await recordBackground();
		if (endsOnResult && !host.signal.aborted) pi.appendEntry(ENDED_ENTRY, { version: 1 });
	});

	async function offerFiles(entryId: string, to: "tree" | "fork") {
		await open();
		return host.ctx.hasUI ? (await traveller()).offerFiles(entryId, to) : undefined;
	}
	pi.on("session_before_tree", ({ preparation }) => offerFiles(preparation.targetId, "tree"));
	pi.on("session_before_fork", ({ entryId }) => offerFiles(entryId, "fork"));
	pi.on("session_tree", async () => (await traveller()).arrive("tree"));
	pi.on("session_start", async ({ reason }, ctx) => {
		if (reason === "fork") return void (await traveller()).arrive("fork");
		const last = ctx.sessionManager
			.getBranch()
			.findLast((entry) => entry.type === "message" || (entry.type === "custom" && entry.customType === ENDED_ENTRY));
		const message = last?.type === "message" ? last.message : undefined;
		const wasCutOff =
			message?.role === "toolResult" || (message?.role === "assistant" && message.stopReason === "toolUse");
		if (last && wasCutOff) await (await load(() => import("./cut-off.ts"))).closeCutOffPrompt(await recorder(), last);
	});

	host.command("timeline", "Browse checkpoints, undo and redo", async () =>
		(await load(() => import("./command.ts"))).timelineCommand(await recorder(), await traveller(), open),
	);
	bus.answer("timeline.checkpoint", async (reason) => {
		await open();
		return (await recorder()).take(reason, isRunning ? prompt : undefined);
	});
	bus.answer("timeline.holds", async (paths) => {
		await open();
		return (await load(() => import("./holds.ts"))).holds(await recorder(), paths, isRunning ? prompt : undefined);
	});
	bus.answer("describe.timeline", async () => (await load(() => import("./health.ts"))).describeTimeline(recorder));
});
