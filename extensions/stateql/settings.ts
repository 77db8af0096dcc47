import { setting } from "../shared/settings/settings.ts";

/** A project may lower a limit, and only the user raise it. */
const limit = (about: string, value: number, most: number) =>
	setting<number>({
		about,
		schema: (z) => z.number().int().positive().max(most),
		default: value,
		protected: true,
		trustsProject: (wanted, users) => wanted <= users,
	});

export const SETTINGS = {
	"stateql.timeoutSeconds": limit("Time that a statement may take, unless the call sets its own", 30, 3600),
	"stateql.maxRows": limit("Rows kept of one result", 100_000, 100_000_000),
	"stateql.maxMegabytes": limit("Data kept of one result", 100, 100_000),
	"stateql.keepHours": setting({
		about: "How long a result is kept",
		schema: (z) => z.number().positive().max(8760),
		default: 24,
		protected: true,
		trustsProject: () => false,
	}),
	"stateql.idleSeconds": limit("Time after which an unused transaction is rolled back", 300, 3600),
	"stateql.keyring": setting({
		about: "Keep database passwords in the operating system's keyring",
		schema: (z) => z.boolean(),
		default: false,
		protected: true,
		trustsProject: () => false,
	}),
};
