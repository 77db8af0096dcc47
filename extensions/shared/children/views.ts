import type { Ending } from "../contract/children.ts";
import { count, formatCost, oneLine, shorten } from "../text.ts";
import type { Block, ListItem, Mark, Report } from "../ui/views.ts";
import type { Child } from "./child.ts";
import type { Line } from "./transcript.ts";

const MOST_IN_WIDGET = 6;
const MOST_LINES = 200;
const MARKS: Record<Ending["state"], Mark> = { done: "done", spent: "warning", failed: "failed", stopped: "skipped" };

const figures = ({ choice, ms, cost }: Child) => `${choice.model.id} · ${Math.floor(ms / 1000)}s · ${formatCost(cost)}`;
const standing = ({ endedAt, ending, step }: Child) => (endedAt ? (ending?.why ?? "finished") : step);

export function liveView(children: Child[]): Report {
	const items = children.slice(0, MOST_IN_WIDGET).map(
		(child): ListItem => ({
			mark: "active",
			text: child.name,
			note: `${figures(child)} · ${shorten(child.step, 48)}`,
		}),
	);
	const more = children.length > items.length ? `${children.length - items.length} more in ` : "";
	return { title: "Agents", subtitle: `${more}/agents`, blocks: [{ kind: "list", items }] };
}

export function listView(children: Child[]): Report {
	if (children.length === 0) return { title: "No child agent has run since Pi started or reloaded." };
	const items = children.map(
		(child): ListItem => ({
			mark: child.endedAt ? MARKS[child.ending?.state ?? "done"] : "active",
			text: child.name,
			note: `${figures(child)} · ${shorten(oneLine(standing(child)), 80)}`,
			detail: shorten(child.task, 90),
		}),
	);
	const hint: Block = { kind: "text", tone: "muted", text: "/agents show, steer and stop take an agent's number." };
	return { title: "Agents", blocks: [{ kind: "list", items }, hint] };
}

function lineBlock({ kind, text }: Line): Block {
	if (kind === "said") return { kind: "markdown", text };
	if (kind === "asked") return { kind: "text", tone: "accent", text: `> ${text}` };
	return kind === "called" ? { kind: "text", tone: "muted", text: `• ${text}` } : { kind: "text", tone: "error", text };
}

export function transcriptView(child: Child): Report {
	const left = child.transcript.length - MOST_LINES;
	const note: Block[] = left > 0 ? [{ kind: "text", tone: "muted", text: `(${count(left, "earlier step")})` }] : [];
	return {
		title: child.name,
		subtitle: `${figures(child)} · ${standing(child)}`,
		blocks: [...note, ...child.transcript.slice(-MOST_LINES).map(lineBlock)],
	};
}
