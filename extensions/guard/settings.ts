import { type Setting, setting, type Values } from "../shared/settings/settings.ts";
import { CATEGORIES, type Category, POLICIES, type Policy } from "./findings.ts";

const rule = (category: Category) =>
	setting<Policy>({
		about: `When an act ${CATEGORIES[category].does}: allow, ask or block`,
		schema: (z) => z.enum(POLICIES),
		default: CATEGORIES[category].policy ?? "ask",
		trustsProject: (value, users) => POLICIES.indexOf(value) >= POLICIES.indexOf(users),
	});

const settable = (Object.keys(CATEGORIES) as Category[]).filter((category) => category !== "forbidden");

export const SETTINGS = {
	"guard.mode": setting<"auto" | "review">({
		about: "auto, or review to approve every change and command",
		schema: (z) => z.enum(["auto", "review"]),
		default: "auto",
		trustsProject: (value, users) => value === "review" || value === users,
	}),
	"guard.sandbox": setting<boolean>({
		about: "Run the agent's commands in the sandbox",
		schema: (z) => z.boolean(),
		default: true,
		trustsProject: (value, users) => value || !users,
	}),
	"guard.writable": setting<string[]>({
		about: "Folders that the agent may change besides the project",
		schema: (z) => z.array(z.string().regex(/^(~|\/|[a-z]:)/i, "Expected an absolute path or one under ~")),
		default: [],
		trustsProject: (value, users) => value.every((folder) => users.includes(folder)),
	}),
	"guard.askTrust": setting<boolean>({
		about: "Ask before running the programs of a folder that came from outside",
		schema: (z) => z.boolean(),
		default: true,
		trustsProject: (value, users) => value || !users,
	}),
	...(Object.fromEntries(settable.map((category) => [`guard.${category}`, rule(category)])) as Record<
		`guard.${Exclude<Category, "forbidden">}`,
		Setting<Policy>
	>),
};

export type GuardSettings = Values<typeof SETTINGS>;

export const policyOf = (category: Category, settings: GuardSettings): Policy =>
	category === "forbidden" ? "block" : settings[`guard.${category}`];
