import { type Host, takeTurns } from "../shared/capability.ts";
import type { VerifyState } from "../shared/contract/verify.ts";
import type { Verification } from "../shared/records/verification.ts";
import { openTree } from "../shared/tree/open.ts";
import type { Result } from "./execute.ts";
import { Ledger } from "./ledger.ts";
import { Project } from "./project.ts";

/** One prompt's work. Times are `performance.now()`. */
export interface Run {
	startedAt: number;
	/** Set while the agent has stopped and nothing more can change. */
	endedAt?: number;
	/** The tree before its first call that could change something, or before the changes that it inherits. */
	before?: string;
	couldChange?: boolean;
	/** The tree and state at each time that the gate sent the agent back. */
	sentBack: string[];
	/** Its last request failed. */
	hasFailed?: boolean;
	/** The checks may not run, or the user cancelled them. */
	refused?: boolean;
}

export interface Standing {
	state: VerifyState;
	tree?: string;
}

const POLL_MS = 5000;

/** Knows where the checks stand, and keeps the branch and the footer true to it. */
export class Verifier {
	readonly host: Host;
	readonly project: Project;
	readonly ledger: Ledger;
	/** In a folder with no identity, the last result, until a tool could have changed something. */
	blindState: VerifyState = "not-needed";
	/** Runs of the checks take turns, and hold this while they go. */
	running: Promise<unknown> | undefined;
	/** Has the logs, which the branch does not. */
	lastResults: { tree?: string; results: Result[] } | undefined;
	readonly #run: () => Run | undefined;
	readonly #inTurn = takeTurns();
	#poll: NodeJS.Timeout | undefined;

	static async open(host: Host, run: () => Run | undefined): Promise<Verifier> {
		return new Verifier(host, new Project(host, await openTree(host)), run);
	}

	constructor(host: Host, project: Project, run: () => Run | undefined) {
		this.host = host;
		this.project = project;
		this.ledger = new Ledger(host);
		this.#run = run;
		host.signal.addEventListener("abort", () => clearTimeout(this.#poll));
	}

	get run(): Run | undefined {
		return this.#run();
	}

	/** The tree from which unverified changes are counted. */
	get base(): string | undefined {
		const last = this.ledger.records.at(-1);
		return (last?.state === "passed" ? last.tree : last?.base) ?? this.run?.before;
	}

	async beforeChange(run: Run): Promise<void> {
		this.blindState = "unverified";
		run.before ??= (await this.project.tree.snapshot(run.startedAt)).hash;
	}

	/** Looks at the files, and records what has become of the last result. */
	refresh(): Promise<Standing> {
		return this.#inTurn(() => this.#refresh());
	}

	/** The same for when nobody waits: a tree that cannot be read has not been verified. */
	refreshFooter(): void {
		if (this.running || this.host.signal.aborted) return;
		this.refresh().catch(() => this.host.signal.aborted || this.ledger.show("unverified"));
	}

	/** An editor or another terminal can outdate a result too, and only looking will tell. */
	watch(lookMs = 0): void {
		clearTimeout(this.#poll);
		if (!this.ledger.showsResult || this.host.ctx.mode !== "tui") return;
		this.#poll = setTimeout(() => this.refreshFooter(), Math.max(POLL_MS, lookMs * 100)).unref();
	}

	async #refresh(): Promise<Standing> {
		const started = performance.now();
		const { hash: tree } = await this.project.tree.snapshot(this.run?.endedAt);
		if (!tree) return { state: await this.#blindStanding() };
		const last = this.ledger.records.at(-1);
		const base = this.base;
		const known = this.ledger.resultsOn(tree);
		const isOwed = base ? !known && (await this.project.changedCode(base, tree))?.length !== 0 : Boolean(last);
		const now = known ?? (isOwed || last ? await this.#unchecked(tree, last, isOwed) : undefined);
		if (now && (now.state !== last?.state || (known && tree !== last?.tree))) this.ledger.append({ base, ...now });
		this.ledger.show(now?.state);
		this.watch(Math.min(performance.now() - started, 600));
		return { tree, state: now && (known || isOwed) ? now.state : "not-needed" };
	}

	/** What to record of a tree on which no check has run. */
	async #unchecked(tree: string, last: Verification | undefined, isOwed: boolean): Promise<Verification> {
		const record = { version: 1 as const, tree, checks: [] };
		if (last && !last.checks[0] && !isOwed) return last;
		if (isOwed && !(await this.project.declaresChecks(tree))) return { ...record, state: "no-checks" };
		return last?.checks[0] ? { ...record, state: "stale", checks: last.checks } : { ...record, state: "unverified" };
	}

	async #blindStanding(): Promise<VerifyState> {
		if (this.blindState !== "unverified") return this.blindState;
		const state = (await this.project.declaresChecks(undefined)) ? "unverified" : "no-checks";
		this.ledger.show(state);
		return state;
	}
}
