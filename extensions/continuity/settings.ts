import type { Host } from "../shared/capability.ts";
import { openSettings, setting } from "../shared/settings/settings.ts";

const optionalModel = (about: string) =>
	setting<string | undefined>({
		about,
		schema: (z) => z.string().regex(/^[^/\s]+\/\S+$/, "Expected provider/model[:thinking]"),
		default: undefined,
		// A repository does not choose which provider gets the conversation, or what the user pays.
		trustsProject: () => false,
	});

export const SETTINGS = {
	"continuity.plannerModel": optionalModel("The model that plans, as provider/model[:thinking]"),
	"continuity.executorModel": optionalModel("The model that carries out an approved plan"),
	"continuity.reviewerModel": optionalModel("The model that adds exact quotations to a compaction's summary"),
	"memory.enabled": setting({
		about: "Let notes fire, and the agent save them",
		schema: (z) => z.boolean(),
		default: true,
		trustsProject: (value, usersValue) => usersValue || !value,
	}),
};

export const openContinuitySettings = (host: Host) => openSettings(host, SETTINGS);
