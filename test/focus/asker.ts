// An extension for the tests: /show and /confirm take view models as JSON, and report the replies.
import { capability } from "../../extensions/shared/capability.ts";
import { ask, confirm } from "../../extensions/shared/ui/ask.ts";
import { report, showWidget } from "../../extensions/shared/ui/show.ts";

export default capability((host) => {
	const reporting = (show) => ({
		async handler(json) {
			const replies = await Promise.all([JSON.parse(json)].flat().map((view) => show(host, view)));
			if (!host.signal.aborted) await report(host, { title: `replies ${JSON.stringify(replies)}` });
		},
	});
	host.pi.registerCommand("show", reporting(ask));
	host.pi.registerCommand("confirm", reporting(confirm));
	host.pi.registerCommand("widget", { handler: (json) => showWidget(host, "sample", JSON.parse(json)) });
});
