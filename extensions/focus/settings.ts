import { setting, type Values } from "../shared/settings/settings.ts";

export const FOCUS_SETTINGS = {
	"ui.enabled": setting({ about: "Draw Pylon's interface instead of Pi's", schema: (z) => z.boolean(), default: true }),
	"ui.density": setting({
		about: "Compact gives each tool call one line; comfortable adds a preview",
		schema: (z) => z.enum(["compact", "comfortable"]),
		default: "compact",
	}),
	"ui.bell": setting({
		about: "Ring the terminal's bell when a run ends or a question waits",
		schema: (z) => z.boolean(),
		default: false,
	}),
};

export type Preferences = Values<typeof FOCUS_SETTINGS>;
