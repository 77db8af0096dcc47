// Every write is recorded before it is sent, as "unknown", so that a crash leaves the truth behind.
import { createHash } from "node:crypto";
import type Database from "better-sqlite3";
import { isAlive } from "../../shared/process-alive.ts";
import { count } from "../../shared/text.ts";

/** `pending` is a write in a transaction that is still open. */
export type Outcome = "committed" | "pending" | "rolled back" | "failed" | "unknown";

export interface Receipt {
	id: number;
	at: number;
	pid: number;
	database: string;
	sql: string;
	outcome: Outcome;
	rows: number | null;
	fingerprint: string | null;
}

/** An idempotency key, with the database that it is for and the write that it stands for. */
export interface Claim {
	key: string;
	address: string;
	write: unknown;
}

const hash = (...values: unknown[]) => createHash("sha256").update(JSON.stringify(values)).digest("hex");

/** A transaction ends with the Pi that opened it. */
const upToDate = (receipt: Receipt): Receipt =>
	receipt.outcome === "pending" && !isAlive(receipt.pid) ? { ...receipt, outcome: "rolled back" } : receipt;

export const receiptText = ({ id, outcome, rows }: Pick<Receipt, "id" | "outcome" | "rows">): string =>
	`w_${id}: ${outcome}${rows === null ? "" : `, ${count(rows, "row")}`}`;

export class Receipts {
	private readonly catalog: Database.Database;

	constructor(catalog: Database.Database) {
		this.catalog = catalog;
	}

	/** The newest first. */
	list(limit: number, offset = 0): Receipt[] {
		return this.catalog
			.prepare<unknown[], Receipt>("SELECT * FROM receipts ORDER BY id DESC LIMIT ? OFFSET ?")
			.all(limit, offset)
			.map(upToDate);
	}

	get(ids: number[]): Receipt[] {
		return this.catalog
			.prepare<[string], Receipt>("SELECT * FROM receipts WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id")
			.all(JSON.stringify(ids));
	}

	/** The write that has used this key, unless it came to nothing. Throws where a retry could do harm. */
	earlier({ key, address, write }: Claim): Receipt | undefined {
		const last = this.catalog
			.prepare<[string], Receipt>("SELECT * FROM receipts WHERE key = ? ORDER BY id DESC")
			.get(hash(address, key));
		const receipt = last && upToDate(last);
		if (!receipt || receipt.outcome === "failed" || receipt.outcome === "rolled back") return undefined;
		if (receipt.fingerprint !== hash(key, write))
			throw new Error(`That idempotency key belongs to another write, w_${receipt.id}.`);
		if (receipt.outcome !== "unknown") return receipt;
		throw new Error(
			`The outcome of w_${receipt.id}, which had this key, is unknown. Check with query, and use a new key only if it did not happen.`,
		);
	}

	/** The key is claimed under the catalog's lock, so two Pi sessions cannot both have it. */
	open(database: string, sql: string, claim?: Claim): number {
		const insert = this.catalog.prepare(
			"INSERT INTO receipts (at, pid, database, sql, outcome, key, fingerprint) VALUES (?, ?, ?, ?, 'unknown', ?, ?)",
		);
		const keys = claim ? [hash(claim.address, claim.key), hash(claim.key, claim.write)] : [null, null];
		const open = this.catalog.transaction(() => {
			if (claim && this.earlier(claim)) throw new Error("Another session has just made this write.");
			return Number(insert.run(Date.now(), process.pid, database, sql, ...keys).lastInsertRowid);
		});
		return open.immediate();
	}

	settle(ids: number[], outcome: Outcome, rows?: number): void {
		this.catalog
			.prepare("UPDATE receipts SET outcome = ?, rows = coalesce(?, rows) WHERE id IN (SELECT value FROM json_each(?))")
			.run(outcome, rows ?? null, JSON.stringify(ids));
	}
}
