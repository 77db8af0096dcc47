import type Database from "better-sqlite3";
import type { Source } from "./target.ts";

/** The project's saved connections. */
export function openProfiles(catalog: Database.Database) {
	const all = (): Map<string, Source> =>
		new Map(
			catalog
				.prepare<[], { name: string; source: string }>("SELECT * FROM profiles ORDER BY name")
				.all()
				.map(({ name, source }) => [name, JSON.parse(source)]),
		);
	return {
		all,
		get(name: string): Source {
			const source = all().get(name);
			if (!source) throw new Error(`There is no such profile. Saved: ${[...all().keys()].join(", ") || "none"}.`);
			return source;
		},
		save: (name: string, source: Source) =>
			catalog.prepare("REPLACE INTO profiles VALUES (?, ?)").run(name, JSON.stringify(source)),
		remove: (name: string) => catalog.prepare("DELETE FROM profiles WHERE name = ?").run(name),
	};
}
