import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { capability, load, once } from "../shared/capability.ts";
import type { Asker } from "../shared/contract/guard.ts";

export default capability((host) => {
	const { pi, bus } = host;
	const guard = once(async () => new (await load(() => import("./guard.ts"))).Guard(host));
	const service = once(async () => (await load(() => import("./service.ts"))).openService(await guard()));

	const protect = (asker: Asker) => (session: ExtensionAPI) => {
		const tools = once(
			async () => new (await load(() => import("./tools.ts"))).ToolGuard(await guard(), session, asker),
		);
		session.on("tool_call", async (event, ctx) => {
			const reason = await (await tools()).call(event, ctx);
			return reason === undefined ? undefined : { block: true, reason };
		});
		session.on("tool_execution_update", async (event) => (await tools()).update(event.toolCallId, event.partialResult));
		session.on("tool_result", async (event) => (await tools()).result(event));
		session.on("tool_execution_end", async (event) => (await tools()).forget(event.toolCallId));
	};
	protect({ asker: "Guard" })(pi);
	pi.on("user_bash", async (event) => (await load(() => import("./user-shell.ts"))).userShell(await guard(), event));

	bus.answer("guard.child", protect);
	bus.answer("guard.clear", async (request) => (await service()).clear(request));
	bus.answer("guard.finish", async (...ended) => (await service()).finishLater(...ended));
	bus.answer("guard.address", async (request) => (await service()).address(request));
	bus.answer("guard.parse", async (command, cwd) => (await service()).parse(command, cwd));
	bus.answer("guard.masker", async () => (await guard()).secrets.masker());
	const trust = once(async () => new (await load(() => import("./trust.ts"))).Trust(await guard()));
	bus.answer("guard.trust", async (purpose, signal) => (await trust()).require(purpose, signal));
	bus.answer("plan.selfGuarded.bash", () => true);
	bus.answer("plan.selfGuarded.powershell", () => true);

	bus.answer("describe.guard", async () => (await load(() => import("./describe.ts"))).describeGuard(guard, trust));
	host.command("guard", "Status, explanations, review mode and approvals", async () =>
		(await load(() => import("./command.ts"))).guardCommand(await guard(), await trust()),
	);

	const showMode = async () => (await load(() => import("./status.ts"))).showMode(host);
	bus.subscribe("settings.changed", ({ key }) => key.startsWith("guard.") && showMode());
	// Only a terminal has a footer, and it need not wait for this.
	pi.on("session_start", (_event, ctx) => void (ctx.mode === "tui" && showMode()));
});
