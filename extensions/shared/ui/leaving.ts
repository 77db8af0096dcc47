import type { Host } from "../capability.ts";
import { type Confirmation, confirm } from "./ask.ts";

/** What leaving the Pi session would cost. `accept` runs once the user has agreed, while the session is still there. */
export interface Loss extends Confirmation {
	accept?(): Promise<unknown>;
}

/** Asks before `/new`, `/resume` or `/fork` whenever `lossOf` names something. */
export function askBeforeLeaving(host: Host, lossOf: () => Loss | undefined): void {
	async function ask() {
		const loss = lossOf();
		if (!loss) return undefined;
		const { accept, ...card } = loss;
		const { allowed } = await confirm(host, card);
		if (allowed) await accept?.();
		return { cancel: !allowed };
	}
	host.pi.on("session_before_switch", ask);
	host.pi.on("session_before_fork", ask);
}
