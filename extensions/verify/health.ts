import type { Description } from "../shared/contract/core.ts";
import { count } from "../shared/text.ts";
import { remedyFor } from "../shared/tree/remedy.ts";
import { SETTINGS } from "./settings.ts";
import type { Verifier } from "./verifier.ts";

export const describeVerify = (verifier: () => Promise<Verifier>): Description => ({
	about: "The project's checks gate the finish",
	settings: SETTINGS,
	async health() {
		const { project } = await verifier();
		const { hash, declined } = await project.tree.snapshot();
		if (declined) return [{ state: "warning", text: `no gate: ${declined}`, fix: remedyFor(declined) }];
		const { whole } = await project.checks(hash);
		return [
			{ state: "ok", text: whole.length > 0 ? count(whole.length, "check") : "no checks (/verify add sets one)" },
		];
	},
});
