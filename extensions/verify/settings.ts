import { setting } from "../shared/settings/settings.ts";

export const SETTINGS = {
	"verify.checks": setting<string[] | null>({
		about: "Commands to run from the project's root, in place of those that Verify finds",
		schema: (z) => z.array(z.string().trim().min(1)).nullable(),
		default: null,
		protected: true,
	}),
	"verify.timeoutSeconds": setting({
		about: "Time that one check may take",
		schema: (z) => z.number().positive().max(86_400),
		default: 600,
	}),
	"verify.gate": setting({
		about: "Send the agent back when it would finish with unverified changes",
		schema: (z) => z.boolean(),
		default: true,
		protected: true,
	}),
};
