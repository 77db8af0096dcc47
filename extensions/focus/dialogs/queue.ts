import { type Host, load, takeTurns } from "../../shared/capability.ts";
import { plainDialog } from "../../shared/ui/plain-dialog.ts";
import type { Dialog, Reply } from "../../shared/ui/views.ts";
import type { Screen } from "../screen.ts";

type Show = (dialog: Dialog, signal: AbortSignal) => Promise<Reply | undefined>;

/** Shows dialogs one at a time, in the order they were asked. One that is aborted while it waits is never shown. */
export function createDialogQueue(host: Host, screen: Screen | undefined): Show {
	const inTurn = takeTurns();

	const show: Show = async (dialog, signal) => {
		const ink = screen?.draws() && (await load(() => import("./ink-dialog.ts")));
		if (signal.aborted) return undefined;
		if (!screen || !ink) return plainDialog(host.ctx.ui, dialog, signal);
		if (!host.ctx.isIdle()) screen.ring();
		screen.setDialogOpen(true);
		try {
			return await ink.inkDialog(host.ctx.ui, dialog, signal);
		} finally {
			if (!host.signal.aborted) screen.setDialogOpen(false);
		}
	};

	return (dialog, signal) => {
		const shown = inTurn(() => show(dialog, signal));
		return new Promise((resolve, reject) => {
			signal.addEventListener("abort", () => resolve(undefined), { once: true });
			shown.then(resolve, reject);
		});
	};
}
