import type { Description } from "../shared/contract/core.ts";
import { count } from "../shared/text.ts";
import { remedyFor } from "../shared/tree/remedy.ts";
import { STORE_SETTINGS } from "../shared/tree/settings.ts";
import type { Recorder } from "./recorder.ts";

export const describeTimeline = (recorder: () => Promise<Recorder>): Description => ({
	about: "Checkpoints, undo and redo",
	settings: STORE_SETTINGS,
	async health() {
		const { tree } = await recorder();
		const snapshot = await tree.snapshot();
		if (snapshot.hash === undefined) {
			const fix = remedyFor(snapshot.declined);
			return [{ state: "warning", text: `no checkpoints: ${snapshot.declined}`, fix }];
		}
		const sizes = (await tree.store.text(["count-objects", "-v"])).matchAll(/^size(?:-pack)?: (\d+)$/gm);
		const megabytes = [...sizes].reduce((sum, [, kibibytes]) => sum + Number(kibibytes) * 1024, 0) / 1e6;
		const skipped = snapshot.skipped.length > 0 ? `, ${count(snapshot.skipped.length, "file")} skipped` : "";
		return [{ state: "ok", text: `${megabytes.toFixed(1)} MB of checkpoints${skipped}` }];
	},
});
