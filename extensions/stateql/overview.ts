// Connections, profiles, results and history, as reports that serve both the user and the model.
import { formatAge, oneLine, shorten } from "../shared/text.ts";
import type { Block, ListItem, Mark } from "../shared/ui/views.ts";
import { accessOf } from "./connect/cards.ts";
import { sourceText } from "./connect/commands.ts";
import type { Desk } from "./desk.ts";
import type { Result } from "./results/handles.ts";
import { sizeText } from "./results/present.ts";
import { type Outcome, receiptText } from "./writes/receipts.ts";

const RECENT = 5;
export const HISTORY_PAGE = 20;
const MARKS: Record<Outcome, Mark> = {
	committed: "done",
	pending: "pending",
	"rolled back": "skipped",
	failed: "failed",
	unknown: "warning",
};

const brief = (sql: string) => shorten(oneLine(sql), 120);

export const resultItem = (result: Result) => ({
	text: `${result.handle}${result.alias ? ` (${result.alias})` : ""}: ${sizeText(result)}`,
	detail: brief(result.sql),
});

function section(text: string, items: ListItem[]): Block[] {
	return items.length
		? [
				{ kind: "heading", text },
				{ kind: "list", items },
			]
		: [];
}

export function historyBlocks(desk: Desk, limit = HISTORY_PAGE, offset = 0): Block[] {
	const results = desk.handles().list();
	const older = results.length - offset - limit;
	const writes = desk
		.receipts()
		.list(limit, offset)
		.map((receipt) => ({
			mark: MARKS[receipt.outcome],
			text: receiptText(receipt),
			note: `${formatAge(receipt.at)} · ${receipt.database}`,
			detail: brief(receipt.sql),
		}));
	const shown = results
		.slice(offset, offset + limit)
		.map((result) => ({ ...resultItem(result), note: formatAge(result.at) }));
	return [...section(older > 0 ? `Results (and ${older} older)` : "Results", shown), ...section("Writes", writes)];
}

export function statusBlocks(desk: Desk): Block[] {
	const connections = [...desk.connections.values()].map(({ name, label, source, transaction }) => ({
		mark: name === desk.current ? ("active" as const) : undefined,
		text: `${name}: ${label}`,
		note: accessOf(source) + (transaction ? ", transaction open" : ""),
	}));
	const profiles = [...desk.profiles().all()].map(([name, source]) => ({ text: `${name}: ${sourceText(source)}` }));
	return [...section("Connections", connections), ...section("Profiles", profiles), ...historyBlocks(desk, RECENT)];
}
