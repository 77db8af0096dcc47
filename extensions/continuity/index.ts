import { capability, once } from "../shared/capability.ts";
import { recordOrigins } from "../shared/summary/origin.ts";

export default capability((host) => {
	const settings = once(async () => (await import("./settings.ts")).openContinuitySettings(host));

	recordOrigins(host.pi);
	host.pi.on("session_before_compact", async (event, ctx) => {
		const { "continuity.reviewerModel": reviewer } = await (await settings()).get();
		return (await import("./compaction/compact.ts")).compact(host, event, ctx, reviewer);
	});
});
