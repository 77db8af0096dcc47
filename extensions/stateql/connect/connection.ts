// A database that the user has confirmed. Its worker is started again when needed, but a transaction never outlives one.
import { codeOf, messageOf } from "../../shared/text.ts";
import { report } from "../../shared/ui/show.ts";
import type { Desk } from "../desk.ts";
import type { Dialect } from "../sql/tokens.ts";
import { type Call, deadline, Worker } from "../worker/client.ts";
import { NEEDS_PASSWORD } from "../worker/driver.ts";
import type { Outcome } from "../writes/receipts.ts";
import type { Password } from "./passwords.ts";
import { addressOf, ENGINE_NAMES, resolveSource, type Source, type Target } from "./target.ts";

export interface Limits {
	signal?: AbortSignal;
	seconds?: number;
}

const PASSWORD_TRIES = 3;
const HOUSEKEEPING_SECONDS = 20;

export class Connection {
	readonly name: string;
	readonly source: Source;
	readonly target: Target;
	/** What the model and the store may know of it. */
	readonly label: string;
	dialect: Dialect;
	/** While one is open, the receipts of its writes. */
	transaction: number[] | undefined;
	/** Why a transaction ended unasked. Writes are refused until the model has taken that in. */
	brokenOff: string | undefined;
	/** Counts what makes a plan stale. */
	revision = 0;
	private readonly desk: Desk;
	private worker: Worker | undefined;
	private expired: AbortSignal | undefined;
	private idleTimer: NodeJS.Timeout | undefined;
	private isBusy = false;

	constructor(desk: Desk, name: string, source: Source, target: Target) {
		this.desk = desk;
		this.name = name;
		this.source = source;
		this.target = target;
		this.dialect = { engine: target.engine };
		this.label = `${ENGINE_NAMES[target.engine]} ${source.env ? `$${source.env}` : addressOf(target)}`;
	}

	get standing(): Worker["standing"] {
		return this.worker?.standing ?? "lost";
	}

	private async limited<Value>(
		worker: Worker,
		{ signal, seconds = HOUSEKEEPING_SECONDS }: Limits,
		work: (call: Call) => Promise<Value>,
	) {
		const limit = deadline(seconds, signal, this.desk.host.signal);
		return work(worker.calls(limit.signal)).finally(limit.clear);
	}

	private async open(signal?: AbortSignal): Promise<Worker> {
		const { passwords, host, settings } = this.desk;
		const { target, password: given } = resolveSource(this.source, host.ctx.cwd);
		if (JSON.stringify(target) !== JSON.stringify(this.target)) {
			throw new Error(`${this.name} now leads to another database than the user confirmed. Connect again.`);
		}
		const server = target.engine === "sqlite" ? undefined : target;
		const usesKeyring = (await settings.get())["stateql.keyring"];
		let password: Password | undefined = given ? undefined : server && (await passwords.recall(server, usesKeyring));
		const worker = new Worker(server !== undefined);
		for (let tries = 0; ; tries++) {
			const text = password?.text ?? given;
			try {
				this.dialect = await this.limited(worker, { signal }, (call) =>
					call("open", target, { readOnly: this.source.readOnly, password: text }),
				);
				if (server && password && tries && usesKeyring) await passwords.save(server, password);
				this.expired = password?.expired;
				this.expired?.addEventListener("abort", () => this.letGoOfPassword());
				return worker;
			} catch (error) {
				const needsPassword = server && codeOf(error) === NEEDS_PASSWORD;
				password =
					needsPassword && tries < PASSWORD_TRIES ? await passwords.ask(server, Boolean(text), signal) : undefined;
				if (password) continue;
				worker.stop();
				const cause = text ? messageOf(error).replaceAll(text, "…") : messageOf(error);
				const advice = /certificate|SSL|TLS|secure/i.test(cause)
					? ' If the user trusts this server, connect with tls: "no-verify", or "off".'
					: needsPassword
						? " The user did not give one that works."
						: "";
				throw new Error(`Cannot connect to ${this.label}: ${cause.replace(/\.?$/, ".")}${advice}`);
			}
		}
	}

	/** The worker holds the password too. */
	private letGoOfPassword() {
		if (this.desk.host.signal.aborted || !this.expired?.aborted || this.isBusy) return;
		this.close("its password was forgotten");
	}

	/** Runs `work` on a live connection, under a deadline. */
	async use<Value>(limits: Limits, work: (call: Call) => Promise<Value>): Promise<Value> {
		const values = await this.desk.settings.get();
		clearTimeout(this.idleTimer);
		this.isBusy = true;
		try {
			if (this.worker && this.standing !== "lost") await this.limited(this.worker, {}, (call) => call("ping"));
			if (!this.worker || this.standing === "lost") {
				this.close("the connection was lost");
				this.worker = await this.open(limits.signal);
			}
			return await this.limited(
				this.worker,
				{ ...limits, seconds: limits.seconds ?? values["stateql.timeoutSeconds"] },
				work,
			);
		} finally {
			await this.settle(values["stateql.idleSeconds"]);
		}
	}

	/** Brings the record of the transaction, and the database's, back in line. */
	private async settle(idleSeconds: number) {
		this.isBusy = false;
		if (this.desk.host.signal.aborted) return this.worker?.stop();
		if (this.transaction && this.standing === "transaction") {
			this.idleTimer = setTimeout(() => this.close(`it was idle for ${idleSeconds} s`), idleSeconds * 1000);
		} else if (this.standing === "lost") {
			this.close(this.target.engine === "sqlite" ? "a statement in it was stopped" : "the connection was lost");
			// Opening a file undoes a write that was cut off. If that fails, the next command says why.
			if (this.target.engine === "sqlite" && !this.source.readOnly)
				this.worker = await this.open().catch(() => undefined);
		} else if (this.transaction) this.breakOff("rolled back", "the database ended it");
		else if (this.worker && this.standing === "transaction") {
			await this.limited(this.worker, {}, (call) => call("control", "ROLLBACK")).catch(() => this.worker?.stop());
		}
		this.letGoOfPassword();
	}

	endTransaction(outcome: Outcome): void {
		clearTimeout(this.idleTimer);
		this.desk.receipts().settle(this.transaction ?? [], outcome);
		this.transaction = undefined;
		this.revision++;
		this.desk.showTransactions();
	}

	breakOff(outcome: Outcome, why: string): void {
		if (!this.transaction) return;
		this.endTransaction(outcome);
		const fate = outcome === "unknown" ? "ended with an unknown outcome" : `was ${outcome}`;
		this.brokenOff = `The transaction on ${this.name} ${fate}: ${why}.`;
		if (!this.desk.host.signal.aborted) void report(this.desk.host, { title: this.brokenOff, tone: "warning" });
	}

	/** The database rolls back what a closed connection leaves open. */
	close(why: string): void {
		this.worker?.stop();
		this.breakOff("rolled back", why);
	}
}
