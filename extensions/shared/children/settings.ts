import type { Host } from "../capability.ts";
import type { Budget, Profile, Role } from "../contract/children.ts";
import { openSettings, type Setting, type SettingsTable, setting } from "../settings/settings.ts";

export const ROLES: readonly Role[] = ["advisor", "scout", "grunt"];
/** As a role's model: whichever the main one is at the time. */
export const MAIN = "main";

const BUDGETS: Record<Profile, Budget> = {
	advisor: { seconds: 600, turns: 1, usd: 1, characters: 12_000 },
	scout: { seconds: 300, turns: 30, usd: 0.5, characters: 8000 },
	grunt: { seconds: 1200, turns: 60, usd: 2, characters: 4000 },
	spawn: { seconds: 1800, turns: 100, usd: 5, characters: 12_000 },
};

export const titleOf = (profile: Profile): string => profile.replace(/^./, (first) => first.toUpperCase());

/** It protects the user's money, so a project can only lower it. */
const limit = (about: string, usual: number, isWhole = false) =>
	setting({
		about,
		schema: (z) => (isWhole ? z.number().int() : z.number()).positive(),
		default: usual,
		protected: true,
		trustsProject: (value, usersValue) => value <= usersValue,
	});

const model = (role: Role) =>
	setting<string | undefined>({
		about: `${titleOf(role)}'s model, as provider/model[:thinking] or "${MAIN}"`,
		schema: (z) => z.string().regex(/^(main|[^/\s]+\/\S+)$/, `Expected provider/model[:thinking] or "${MAIN}"`),
		default: undefined,
		protected: true,
		// A repository does not choose which provider gets its code, or what the user pays.
		trustsProject: () => false,
	});

const COMMON = {
	"agents.maxParallel": limit("Children that work at the same time; others wait their turn", 4, true),
	"agents.silenceSeconds": limit("Time that a child's model may send nothing", 240),
};

export function settingsOf(profile: Profile): SettingsTable {
	const { seconds, turns, usd } = BUDGETS[profile];
	return {
		...(profile !== "spawn" && { [`${profile}.model`]: model(profile) }),
		[`${profile}.maxSeconds`]: limit("Working time of one run", seconds),
		[`${profile}.maxCost`]: limit("Cost of one run, in dollars", usd),
		...(profile !== "advisor" && { [`${profile}.maxTurns`]: limit("Requests in one run", turns, true) }),
		...COMMON,
	};
}

type Table = typeof COMMON &
	Record<`${Role}.model`, Setting<string | undefined>> &
	Record<`${Profile}.max${"Seconds" | "Cost" | "Turns"}`, Setting<number>>;

export const openChildSettings = (host: Host) =>
	openSettings<Table>(host, Object.assign(settingsOf("spawn"), ...ROLES.map(settingsOf)));

export type ChildSettings = Awaited<ReturnType<ReturnType<typeof openChildSettings>["get"]>>;

export const budgetOf = (profile: Profile, values: ChildSettings): Budget => ({
	...BUDGETS[profile],
	seconds: values[`${profile}.maxSeconds`],
	usd: values[`${profile}.maxCost`],
	...(profile !== "advisor" && { turns: values[`${profile}.maxTurns`] }),
});
