// An open transaction ends with the Pi session, and takes writes with it that the user has approved.
import type { Host } from "../../shared/capability.ts";
import { count } from "../../shared/text.ts";
import { askBeforeLeaving } from "../../shared/ui/leaving.ts";
import { report } from "../../shared/ui/show.ts";
import type { Connection } from "../connect/connection.ts";

/** Call it before anything that closes connections listens to `host.signal`. */
export function warnOfRollbacks(host: Host, inTransaction: () => Connection[]): void {
	askBeforeLeaving(host, () => {
		const items = inTransaction().map(({ name, label, transaction = [] }) => ({
			text: `${name}  ${label}`,
			note: count(transaction.length, "write"),
		}));
		if (items.length === 0) return undefined;
		return {
			asker: "StateQL",
			title: `Leaving this session rolls back ${count(items.length, "transaction")}`,
			body: [{ kind: "list", items }],
			choices: [{ id: "rollback", label: "Roll back and go on" }],
			dangerous: true,
		};
	});

	// Pi has no way to ask before a reload.
	let cutOff: Connection[] = [];
	host.signal.addEventListener("abort", () => {
		cutOff = inTransaction();
	});
	host.pi.on("session_shutdown", async ({ reason }) => {
		for (const { name } of reason === "reload" ? cutOff : []) {
			await report(host, { title: `The transaction on ${name} was rolled back: Pi reloaded.`, tone: "warning" });
		}
	});
}
