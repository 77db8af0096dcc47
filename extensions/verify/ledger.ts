import { newestFirst } from "../shared/branch.ts";
import type { Host } from "../shared/capability.ts";
import { VERIFICATION_ENTRY, Verification } from "../shared/records/verification.ts";
import { showStatus } from "../shared/ui/show.ts";
import type { Status } from "../shared/ui/views.ts";

export type CheckRecord = Verification["checks"][number];

const STATUS: Record<Verification["state"], Status> = {
	passed: { text: "✓ verified", tone: "success" },
	failed: { text: "✗ checks failed", tone: "error" },
	stale: { text: "checks stale", tone: "warning" },
	unverified: { text: "unverified", tone: "warning" },
	"no-checks": { text: "no checks", tone: "muted" },
};

/** Verify's entries on the current branch, and the footer that shows the last of them. */
export class Ledger {
	readonly #host: Host;
	#known: { leafId: string | null; records: Verification[] } = { leafId: null, records: [] };
	#shown: Verification["state"] | undefined;

	constructor(host: Host) {
		this.#host = host;
	}

	/** The oldest first. Each call reads only the entries that are new. */
	get records(): readonly Verification[] {
		const session = this.#host.ctx.sessionManager;
		let earlier: Verification[] = [];
		const added: Verification[] = [];
		for (const entry of newestFirst(session)) {
			if (entry.id === this.#known.leafId) {
				earlier = this.#known.records;
				break;
			}
			const isRecord = entry.type === "custom" && entry.customType === VERIFICATION_ENTRY;
			const record = isRecord && Verification.safeParse(entry.data).data;
			if (record) added.unshift(record);
		}
		this.#known = { leafId: session.getLeafId(), records: [...earlier, ...added] };
		return this.#known.records;
	}

	/** The newest results of checks that ran on this very tree. */
	resultsOn(tree: string): Verification | undefined {
		return this.records.findLast((record) => record.tree === tree && record.state !== "stale" && record.checks[0]);
	}

	append(record: Omit<Verification, "version">): void {
		this.#host.pi.appendEntry(VERIFICATION_ENTRY, { ...record, version: 1 });
		this.show(record.state);
	}

	/** Whether the footer shows a result, which a change would outdate. */
	get showsResult(): boolean {
		return this.#shown === "passed" || this.#shown === "failed";
	}

	show(state: Verification["state"] | undefined): void {
		if (state !== this.#shown) showStatus(this.#host, "verify", state && STATUS[state]);
		this.#shown = state;
	}
}
