import type { Dialog, Reply, Report, Tone } from "../ui/views.ts";

// Capabilities reach these through `ui/ask.ts` and `ui/show.ts`, which also serve when Focus is not there.
declare module "../bus.ts" {
	interface Facts {
		"ui.status": { key: string; tone?: Tone };
	}
	interface Questions {
		/** Whether Focus is drawing the terminal. */
		"ui.draws": () => boolean;
		"ui.dialog": (dialog: Dialog, signal: AbortSignal) => { reply?: Reply };
		"ui.widget": (key: string, view: Report | undefined) => true;
	}
}
