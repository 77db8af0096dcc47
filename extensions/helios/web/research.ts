// The thread of one Web Scout run.
import type { HeliosSettings } from "../settings.ts";
import type { Remote } from "../thread/channel.ts";
import { INTERNET } from "./fetch.ts";
import { Reader, type Reading } from "./reader.ts";
import { search } from "./search.ts";

export function serve(pi: Remote<{ settings(): HeliosSettings }>) {
	const reader = pi.settings().then((settings) => new Reader(INTERNET, settings));
	return {
		search,
		read: async (reading: Reading) => (await reader).read(reading),
		opened: async () => (await reader).opened,
		close: async () => (await reader).close(),
	};
}
