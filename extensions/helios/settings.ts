import { setting, type Values } from "../shared/settings/settings.ts";

const USERS_OWN = { protected: true, trustsProject: () => false };

const path = (about: string) =>
	setting<string | undefined>({ about, schema: (z) => z.string().min(1), default: undefined, ...USERS_OWN });

export const SETTINGS = {
	"helios.browser": path("Chromium, Chrome or Edge, by name or path; by default, the first that is found"),
	"helios.visible": setting({
		about: "Give the agent's browser and emulator a window",
		schema: (z) => z.boolean(),
		default: false,
		...USERS_OWN,
	}),
	"helios.sandbox": setting({
		about: "Run pages in Chromium's own sandbox, which some containers do not allow",
		schema: (z) => z.boolean(),
		default: true,
		...USERS_OWN,
	}),
	"helios.search": setting<string | undefined>({
		about: 'Web Scout\'s search: the address of a SearXNG server, or "brave" with BRAVE_API_KEY set',
		schema: (z) => z.union([z.literal("brave"), z.url({ protocol: /^https?$/ })], 'Expected "brave" or a web address'),
		default: undefined,
		...USERS_OWN,
	}),
	"helios.androidSdk": path("The Android SDK's folder; by default, ANDROID_HOME or its usual place"),
	"helios.appium": path("Appium, by name or path"),
};

export type HeliosSettings = Values<typeof SETTINGS>;
