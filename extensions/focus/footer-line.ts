import type { ContextUsage, Theme } from "@earendil-works/pi-coding-agent";
import { visibleWidth } from "@earendil-works/pi-tui";
import { formatCost, oneLine } from "../shared/text.ts";
import type { Status } from "../shared/ui/views.ts";
import { paint } from "./theme.ts";

export interface FooterFacts {
	workspace: string;
	branch?: string;
	model?: string;
	thinking?: string;
	context?: ContextUsage;
	cost: number;
	/** By key, those of other extensions too. */
	statuses: Record<string, Status>;
}

interface Segment extends Status {
	side: "left" | "right";
	/** The lowest is dropped first. */
	rank: number;
}

function contextPressure({ percent }: ContextUsage): Status {
	if (percent === null) return { text: "ctx ?%" };
	return { text: `ctx ${Math.round(percent)}%`, tone: percent >= 90 ? "error" : percent >= 70 ? "warning" : undefined };
}

function segmentsOf({ statuses, ...facts }: FooterFacts): Segment[] {
	const { "pylon.mode": mode, "pylon.verify": verify, ...others } = statuses;
	const isUrgent = ({ tone }: Status) => tone === "error" || tone === "warning";
	const model = facts.thinking ? `${facts.model} ${facts.thinking}` : facts.model;
	const all: (Segment | undefined)[] = [
		{ side: "left", rank: 3, text: facts.workspace, tone: "muted" },
		{ side: "left", rank: 2, text: facts.branch ?? "" },
		{ side: "left", rank: mode ? 10 : 1, ...(mode ?? { text: "build" }) },
		verify && { side: "left", rank: 9, ...verify },
		...Object.values(others).map((status): Segment => ({ side: "left", rank: isUrgent(status) ? 8 : 4, ...status })),
		{ side: "right", rank: 5, text: model ?? "no model", tone: "muted" },
		facts.context && { side: "right", rank: 7, ...contextPressure(facts.context) },
		{ side: "right", rank: 6, text: formatCost(facts.cost) },
	];
	return all.flatMap((segment) => (segment?.text ? { ...segment, text: oneLine(segment.text) } : []));
}

const GAP = " · ";

/** One line. Where it does not fit, whole segments are left out, the least important first. */
export function footerLine(facts: FooterFacts, theme: Theme, width: number): string {
	const segments = segmentsOf(facts);
	const kept = new Set<Segment>();
	let room = width - 2 + GAP.length;
	for (const segment of segments.toSorted((one, other) => other.rank - one.rank)) {
		const needed = visibleWidth(segment.text) + GAP.length;
		if (needed > room) continue;
		room -= needed;
		kept.add(segment);
	}
	const [left = "", right = ""] = ["left", "right"].map((side) =>
		segments
			.filter((segment) => segment.side === side && kept.has(segment))
			.map(({ text, tone }) => (tone ? paint(theme, tone, text) : theme.fg("dim", text)))
			.join(theme.fg("dim", GAP)),
	);
	return ` ${left}${" ".repeat(Math.max(0, width - 2 - visibleWidth(left + right)))}${right}`;
}
