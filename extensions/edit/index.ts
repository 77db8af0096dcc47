import { capability, load, once } from "../shared/capability.ts";
import { openSettings } from "../shared/settings/settings.ts";
import { editTool, isTrainedOnPatches, patchTool, readTool, SETTINGS } from "./tools.ts";

export default capability((host) => {
	const { pi, bus } = host;
	const settings = once(() => openSettings(host, SETTINGS));
	/** The tools that another extension had registered first. */
	let taken: string[] = [];
	let numbered: boolean | undefined;

	const read = () => readTool(numbered === true, pi.getSettings().images?.autoResize);

	async function register() {
		// Numbers are of use only when both tools are Pylon's.
		const wanted = (await settings().get())["edit.numbered"] && !taken.includes("read") && !taken.includes("edit");
		if (wanted === numbered) return;
		numbered = wanted;
		for (const tool of [read(), editTool(wanted), patchTool]) {
			if (!taken.includes(tool.name)) pi.registerTool(tool);
		}
	}

	function wantsPatches(modelId?: string): boolean {
		// Pi applies `defaultTools` before this tool is registered, so the user's choice there is honoured here.
		const choice = pi.getSettings().defaultTools?.findLast((entry) => entry.replace(/^[+-]/, "") === patchTool.name);
		if (choice) return !choice.startsWith("-");
		// Where `edit` is switched off or works elsewhere, as over SSH, a patch would be a way around it.
		return isTrainedOnPatches(modelId) && !taken.includes("edit") && pi.getActiveTools().includes("edit");
	}

	function offerPatches(offered: boolean) {
		const active = pi.getActiveTools();
		if (taken.includes(patchTool.name) || offered === active.includes(patchTool.name)) return;
		pi.setActiveTools(offered ? [...active, patchTool.name] : active.filter((name) => name !== patchTool.name));
	}

	pi.on("session_start", async (_event, ctx) => {
		if (numbered === undefined) {
			taken = pi.getAllTools().flatMap(({ name, sourceInfo }) => (sourceInfo.source === "builtin" ? [] : name));
		}
		await register();
		if (wantsPatches(ctx.model?.id)) offerPatches(true);
	});
	pi.on("model_select", ({ model, previousModel }) => {
		const wanted = wantsPatches(model.id);
		if (wanted !== wantsPatches(previousModel?.id)) offerPatches(wanted);
	});
	pi.on("session_tree", register);
	bus.subscribe("settings.changed", register);

	bus.answer("edit.tools", (modelId) => [
		read(),
		editTool(numbered === true),
		...(isTrainedOnPatches(modelId) ? [{ ...patchTool, exposure: "direct" as const }] : []),
	]);
	bus.answer("edit.preview", async (...call) => (await load(() => import("./preview.ts"))).preview(...call));
	bus.answer("describe.edit", async () =>
		(await load(() => import("./health.ts"))).describeEdit(host, taken, numbered === true),
	);
});
