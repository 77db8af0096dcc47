import { setting } from "../shared/settings/settings.ts";

export const SETTINGS = {
	"grunt.mode": setting<"isolated" | "direct">({
		about: "Whether a worker has a worktree of its own, or changes your files directly",
		schema: (z) => z.enum(["isolated", "direct"]),
		default: "isolated",
		protected: true,
		trustsProject: (value) => value === "isolated",
	}),
	"grunt.setup": setting<string | undefined>({
		about: "A command that prepares each new worktree",
		schema: (z) => z.string().trim().min(1),
		default: undefined,
		protected: true,
	}),
};
