import { setting } from "../settings/settings.ts";

// A project cannot shorten these: they apply to every project's checkpoints.
export const STORE_SETTINGS = {
	"timeline.keepDays": setting({
		about: "Days that a checkpoint is kept",
		schema: (z) => z.number().min(1),
		default: 30,
		protected: true,
		trustsProject: () => false,
	}),
	"timeline.maxMegabytes": setting({
		about: "Size of a project's checkpoints, past which the oldest go",
		schema: (z) => z.number().min(1),
		default: 2000,
		protected: true,
		trustsProject: () => false,
	}),
};
