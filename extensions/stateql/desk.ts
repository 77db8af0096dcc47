// What StateQL holds during one Pi session.
import { rmSync } from "node:fs";
import { type Host, once, takeTurns } from "../shared/capability.ts";
import { openSettings, type Settings } from "../shared/settings/settings.ts";
import { shorten } from "../shared/text.ts";
import { type Confirmation, confirm } from "../shared/ui/ask.ts";
import { showStatus } from "../shared/ui/show.ts";
import type { Connection, Limits } from "./connect/connection.ts";
import { Passwords } from "./connect/passwords.ts";
import { openProfiles } from "./connect/profiles.ts";
import type { Input } from "./input.ts";
import type { Destination, Shape } from "./results/file.ts";
import { Handles, type Origin, type Result } from "./results/handles.ts";
import type { Mask } from "./results/present.ts";
import { SETTINGS } from "./settings.ts";
import { openCatalog, storeFolder } from "./store.ts";
import { type Call, deadline, Worker } from "./worker/client.ts";
import { warnOfRollbacks } from "./writes/leaving.ts";
import type { Plan } from "./writes/plans.ts";
import { Receipts } from "./writes/receipts.ts";

const LONGEST_STORED_SQL = 4000;
/** In a statement that sets a login or names one, any string may be the password. */
const ABOUT_LOGINS = /password\s*[=(]?\s*(e?'|"|\$\w*\$)|password=|identified|:\/\/[^/]*@/i;

export class Desk {
	readonly host: Host;
	readonly settings: Settings<typeof SETTINGS>;
	readonly passwords: Passwords;
	readonly connections = new Map<string, Connection>();
	readonly plans = new Map<string, Plan>();
	/** The connection opened last. When that is closed no other takes its place, so no write goes astray. */
	current: string | undefined;
	private readonly counts = { c: 0, p_: 0 };
	private analyst: Worker | undefined;

	/** Commands run one at a time, in the order they were called. */
	readonly inTurn = takeTurns();
	readonly folder = once(() => storeFolder(this.host.ctx.cwd));
	private readonly catalog = once(() => {
		const catalog = openCatalog(this.folder());
		new Handles(catalog, this.folder()).tidy();
		return catalog;
	});
	readonly handles = once(() => new Handles(this.catalog(), this.folder()));
	readonly receipts = once(() => new Receipts(this.catalog()));
	readonly profiles = once(() => openProfiles(this.catalog()));

	constructor(host: Host) {
		this.host = host;
		this.settings = openSettings(host, SETTINGS);
		this.passwords = new Passwords(host);
		warnOfRollbacks(host, () => this.inTransaction);
		host.signal.addEventListener("abort", () => {
			this.analyst?.stop();
			for (const connection of this.connections.values()) connection.close("Pi ended");
		});
	}

	private get inTransaction(): Connection[] {
		return [...this.connections.values()].filter(({ transaction }) => transaction);
	}

	nextName(prefix: "c" | "p_"): string {
		return prefix + ++this.counts[prefix];
	}

	connection({ connection: name }: Pick<Input, "connection">): Connection {
		const connection = this.connections.get(name || (this.current ?? ""));
		if (connection) return connection;
		const open = [...this.connections.keys()].join(", ");
		throw new Error(open ? `Name an open connection: ${open}.` : "No database is connected. Use connect first.");
	}

	/** Throws the refusal. */
	async confirm(
		card: Omit<Confirmation, "asker" | "choices">,
		yes: string,
		{ byUser }: Input,
		{ signal }: Limits,
	): Promise<void> {
		const choices = [{ id: "yes", label: yes }];
		const decision = await confirm(this.host, { ...card, asker: "StateQL", choices, guidance: !byUser }, signal);
		if (!decision.allowed) throw new Error(byUser && this.host.ctx.hasUI ? "Nothing was done." : decision.reason);
	}

	showTransactions(): void {
		if (this.host.signal.aborted) return;
		const open = this.inTransaction.map(({ name }) => name);
		showStatus(
			this.host,
			"stateql",
			open.length ? { text: `transaction open: ${open.join(", ")}`, tone: "warning" } : undefined,
		);
	}

	async mask(): Promise<Mask> {
		return (await this.host.bus.ask("guard.masker")) ?? String;
	}

	/** SQL as the history keeps it. */
	async storable(sql: string): Promise<string> {
		const plain = ABOUT_LOGINS.test(sql) ? sql.replace(/(['"]|\$\w*\$)[\s\S]*/, "…") : sql;
		return shorten((await this.mask())(plain), LONGEST_STORED_SQL);
	}

	/** Gives `produce` a file to fill, and a handle to what it has put there. */
	async keep(origin: Origin, produce: (to: Destination) => Promise<Shape | undefined>): Promise<Result | undefined> {
		const values = await this.settings.get();
		const [path, sql] = [this.handles().newPath(), await this.storable(origin.sql)];
		try {
			const shape = await produce({
				path,
				maxRows: values["stateql.maxRows"],
				maxBytes: values["stateql.maxMegabytes"] * 1e6,
			});
			return shape && this.handles().add(path, shape, { ...origin, sql }, values["stateql.keepHours"]);
		} catch (error) {
			rmSync(path, { force: true });
			throw error;
		}
	}

	/** Works on stored results or long SQL, in a worker that has no database. */
	async analyse<Value>({ signal, seconds }: Limits, work: (call: Call) => Promise<Value>): Promise<Value> {
		const limit = deadline(seconds ?? (await this.settings.get())["stateql.timeoutSeconds"], signal, this.host.signal);
		if (!this.analyst || this.analyst.standing === "lost") this.analyst = new Worker(false);
		return work(this.analyst.calls(limit.signal)).finally(limit.clear);
	}
}
