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
	#shown: Verification["state"] | undefined;

	constructor(host: Host) {
		this.#host = host;
	}

	get records(): Verification[] {
		return this.#host.ctx.sessionManager
			.getBranch()
			.flatMap((entry) =>
				entry.type === "custom" && entry.customType === VERIFICATION_ENTRY
					? (Verification.safeParse(entry.data).data ?? [])
					: [],
			);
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
