import type { Host } from "../shared/capability.ts";
import { openSettings, type Settings, setting } from "../shared/settings/settings.ts";

export type Mode = "on" | "observe" | "off";

export const SETTINGS = {
	"sieve.mode": setting<Mode>({
		about: "Fold and trim (on), only estimate the saving (observe), or neither (off)",
		schema: (z) => z.enum(["on", "observe", "off"]),
		default: "on",
	}),
	"sieve.keepTokens": setting<number>({
		about: "Tokens of file text that a fold keeps: more context, or more saving",
		schema: (z) => z.number().int().min(2000).max(100_000),
		default: 13_000,
	}),
};

export type SieveSettings = Settings<typeof SETTINGS>;

export const openSieveSettings = (host: Host): SieveSettings => openSettings(host, SETTINGS);
