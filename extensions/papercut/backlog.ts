import type { Database } from "better-sqlite3";
import { repositoryKey } from "../shared/repository-key.ts";
import { openDatabase } from "../shared/sqlite.ts";
import { storePath } from "../shared/store-path.ts";
import { oneLine, wording } from "../shared/text.ts";

export const STATUSES = ["open", "resolved", "dismissed"] as const;
export type Status = (typeof STATUSES)[number];

export interface Papercut {
	id: number;
	text: string;
	status: Status;
	count: number;
	/** How it was resolved, or why it was dismissed. */
	note: string;
	lastSeen: string;
}

const LONGEST = 1000;
const SCHEMA = `CREATE TABLE papercuts (
	id INTEGER PRIMARY KEY,
	wording TEXT NOT NULL UNIQUE,
	text TEXT NOT NULL,
	status TEXT NOT NULL DEFAULT 'open',
	count INTEGER NOT NULL DEFAULT 1,
	note TEXT NOT NULL DEFAULT '',
	lastSeen TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
) STRICT`;

export const backlogPath = (cwd: string): string => storePath("papercuts", `${repositoryKey(cwd)}.db`);

function checked(typed: string): string {
	if (typed.length > LONGEST) throw new Error(`Keep it to ${LONGEST} characters, not ${typed.length}.`);
	return oneLine(typed);
}

/** The project's papercuts. The database is open only during a call, so there is nothing to close. */
export function openBacklog(cwd: string) {
	function use<Result>(action: (database: Database) => Result): Result {
		const database = openDatabase(backlogPath(cwd), 1, SCHEMA);
		try {
			return action(database);
		} finally {
			database.close();
		}
	}

	return {
		/** A repeat raises the count, and reopens one that was thought resolved. */
		record(typed: string): Papercut {
			const text = checked(typed);
			if (!text) throw new Error("Give the papercut's text.");
			const sql = `INSERT INTO papercuts (wording, text) VALUES (?, ?) ON CONFLICT DO UPDATE SET count = count + 1,
				lastSeen = CURRENT_TIMESTAMP, status = iif(status = 'resolved', 'open', status) RETURNING *`;
			return use((database) => database.prepare(sql).get(wording(text), text) as Papercut);
		},

		/** The most frequent first. */
		list(status: Status | "all"): Papercut[] {
			const sql = "SELECT * FROM papercuts WHERE ? IN (status, 'all') ORDER BY count DESC, id DESC";
			return use((database) => database.prepare(sql).all(status) as Papercut[]);
		},

		/** Changes all of them or none. */
		move(ids: number[], status: Status, typedNote = ""): void {
			const note = checked(typedNote);
			if (ids.length === 0) throw new Error("Give the ids to change.");
			if (status === "resolved" && !note) throw new Error("Give a note that says how it was resolved.");
			use((database) => {
				const update = database.prepare("UPDATE papercuts SET status = ?, note = ? WHERE id = ?");
				const updateAll = database.transaction(() => {
					const unknown = ids.filter((id) => update.run(status, note, id).changes === 0);
					if (unknown.length) throw new Error(`There is no papercut ${unknown.join(", ")}. Nothing was changed.`);
				});
				updateAll.immediate();
			});
		},
	};
}
