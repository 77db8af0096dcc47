import { Type } from "typebox";
import { capability, load, once } from "../shared/capability.ts";
import type { Run, Verifier } from "./verifier.ts";

export default capability((host) => {
	const { pi, bus } = host;
	let run: Run | undefined;
	let opened: Verifier | undefined;
	const verifier = once(async () => {
		opened = await (await load(() => import("./verifier.ts"))).Verifier.open(host, () => run);
		return opened;
	});
	const changes = once(() => load(() => import("../shared/read-only-tools.ts")));
	const gate = once(() => load(() => import("./gate.ts")));

	pi.registerTool({
		name: "verify",
		label: "Verify",
		description: "Run the project's checks (tests, lint, types). Call it after changing code, before you finish.",
		parameters: Type.Object({
			scope: Type.Optional(Type.Enum(["changed", "project"], { type: "string" })),
			checks: Type.Optional(Type.Array(Type.String())),
		}),
		// A result is about one tree, so no edit may run beside it.
		executionMode: "sequential",
		async execute(_id, { scope, checks }, signal) {
			const [{ verify }, { toolResult }] = [
				await load(() => import("./verify.ts")),
				await load(() => import("./present.ts")),
			];
			return toolResult(await verify(await verifier(), { scope, checks, signal }), host.signal);
		},
	});
	host.command("verify", "Run the project's checks", async () =>
		(await load(() => import("./command.ts"))).verifyCommand(await verifier()),
	);
	bus.answer("verify.state", async () => (await (await verifier()).refresh()).state);
	bus.answer("verify.folder", async (request) =>
		(await load(() => import("./elsewhere.ts"))).verifyFolder(await verifier(), request),
	);
	bus.answer("describe.verify", async () => (await load(() => import("./health.ts"))).describeVerify(verifier));

	// A run answers for what the one before it was cut off from verifying, and for the work of background children.
	let inherited: Pick<Run, "before" | "couldChange"> = {};
	let beforeChildren: string | undefined;
	function inherit(heir: Run) {
		Object.assign(heir, inherited);
		inherited = {};
	}
	bus.subscribe("child.background", ({ hasEnded, running }) => {
		if (!hasEnded && running === 1) beforeChildren = run?.before;
		if (hasEnded && beforeChildren) inherited = { before: beforeChildren, couldChange: true };
	});

	pi.on("agent_start", () => {
		run ??= { startedAt: performance.now(), sentBack: [] };
		run.endedAt = undefined;
		inherit(run);
	});
	pi.on("tool_call", async ({ toolName }, ctx) => {
		const current = run;
		if (!current) return;
		const prepare = async () => (await verifier()).beforeChange(current);
		if (await (await changes()).holdChange(pi, ctx, toolName, prepare)) current.couldChange = true;
	});
	pi.on("tool_execution_end", ({ toolName }) => {
		if (run?.couldChange && toolName !== "verify" && opened?.ledger.showsResult) opened.refreshFooter();
	});
	// For an `agent_before_settle` handler Pi copies the whole branch three times, so only a run in debt gets one.
	let stopGating: (() => void) | undefined;
	pi.on("agent_end", async ({ messages }) => {
		const ended = run;
		if (!ended) return;
		ended.endedAt = performance.now();
		ended.hasFailed = messages.findLast((message) => message.role === "assistant")?.stopReason === "error";
		inherit(ended);
		if (stopGating || !ended.couldChange || !(await (await gate()).debtOf(await verifier(), ended))) return;
		stopGating = pi.on("agent_before_settle", async (event) => (await gate()).gate(await verifier(), ended, event));
	});
	pi.on("agent_settled", async ({ aborted }) => {
		stopGating?.();
		stopGating = undefined;
		try {
			if (run?.couldChange || run?.before) {
				const isInDebt = await (await gate()).markEnd(await verifier(), run);
				if (isInDebt && (aborted || run.hasFailed)) inherited.before ??= run.before;
			} else if (opened?.ledger.showsResult) opened.refreshFooter();
		} finally {
			run = undefined;
		}
	});

	bus.subscribe("files.changed", () => opened?.refreshFooter());
	pi.on("session_tree", () => {
		inherited = {};
		opened?.refreshFooter();
	});
	pi.on("session_start", (_event, ctx) => {
		const entries = ctx.sessionManager.getEntries();
		if (!entries.some((entry) => entry.type === "custom" && entry.customType === "pylon.verification")) return;
		// A resumed session shows its last result, once start-up is over and the files have been looked at.
		const timer = setTimeout(() => Promise.allSettled([verifier().then((it) => it.refreshFooter())]), 1000).unref();
		host.signal.addEventListener("abort", () => clearTimeout(timer));
	});
});
