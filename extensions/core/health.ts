import { accessSync, constants, existsSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { VERSION } from "@earendil-works/pi-coding-agent";
import { type Host, load } from "../shared/capability.ts";
import type { Description, Health } from "../shared/contract/core.ts";
import { storePath } from "../shared/store-path.ts";
import { messageOf } from "../shared/text.ts";

function modelHealth({ ctx: { model, modelRegistry } }: Host): Health {
	if (model && modelRegistry.hasConfiguredAuth(model)) return { state: "ok", text: `${model.provider}/${model.id}` };
	return { state: "failed", text: "No model with credentials is selected", fix: "Use /login, then /model." };
}

function storeHealth(): Health {
	let folder = storePath();
	while (!existsSync(folder)) folder = dirname(folder);
	try {
		accessSync(`${folder}/.`, constants.W_OK);
		// Some network file systems report no size at all.
		const { blocks, bavail } = statfsSync(folder);
		if (blocks === 0 || bavail > 0) return { state: "ok", text: "store writable" };
		return { state: "failed", text: `The disk of ${folder} is full`, fix: "Free some space on it." };
	} catch (error) {
		const fix = "Make it a writable folder, or point PI_CODING_AGENT_DIR at one.";
		return { state: "failed", text: `Cannot write to ${folder}: ${messageOf(error)}`, fix };
	}
}

export const describeCore = (host: Host): Description => ({
	about: "Health, settings and cost",
	async health() {
		const problems = await (await load(() => import("./settings-check.ts"))).settingsProblems(host);
		return [
			{ state: "ok", text: `Pi ${VERSION} · Node ${process.versions.node}` },
			modelHealth(host),
			storeHealth(),
			...problems.map((text): Health => ({ state: "warning", text, fix: "Correct or remove it in that file." })),
		];
	},
});
