import { basename, dirname, join } from "node:path";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import type { Host } from "../../shared/capability.ts";
import { resolveToolPath } from "../../shared/file-changes.ts";
import { count, formatCost, messageOf, shorten } from "../../shared/text.ts";
import { report, showWidget } from "../../shared/ui/show.ts";
import type { Report } from "../../shared/ui/views.ts";
import type { Policy } from "../fold/policy.ts";
import { type Bill, replay } from "./replay.ts";
import { readRecording, sessionFiles } from "./sessions.ts";

const MOST_ROWS = 20;

interface Outcome {
	title: string;
	bare: Bill;
	sieve: Bill;
}

function savingsReport(outcomes: Outcome[], skipped: string[], { prices }: Policy): Report {
	const figures = (some: Outcome[]) => {
		const total = (variant: "bare" | "sieve", key: keyof Bill) => some.reduce((sum, it) => sum + it[variant][key], 0);
		const edits = total("sieve", "edits");
		return [
			String(total("sieve", "requests")),
			formatCost(total("bare", "usd")),
			formatCost(total("sieve", "usd")),
			(total("sieve", "usd") / total("bare", "usd")).toFixed(2),
			edits ? `${Math.floor((100 * total("sieve", "editsInSight")) / edits)}%` : "",
		];
	};
	const dearest = outcomes.toSorted((one, other) => other.bare.usd - one.bare.usd);
	const rest = dearest.splice(MOST_ROWS);
	const rows = [
		...dearest.map((outcome) => [shorten(outcome.title, 28), ...figures([outcome])]),
		...(rest.length ? [[`${rest.length} cheaper`, ...figures(rest)]] : []),
		...(outcomes.length > 1 ? [["All", ...figures(outcomes)]] : []),
	];
	const columns = ["Requests", "Bare Pi", "Pylon", "Ratio", "In sight"].map((title) => ({
		title,
		align: "right" as const,
	}));
	const method =
		`Input only, at ${prices.listed ? "this model's prices" : "$1 per million tokens"}, with a cache that never expires. ` +
		"In sight: the edits whose text was still in context. A replay cannot show how a model would have acted.";
	return {
		title: "Sieve savings",
		subtitle: `${count(outcomes.length, "session")} replayed`,
		blocks: [
			{ kind: "table", columns: [{ title: "Session" }, ...columns], rows },
			{ kind: "text", tone: "muted", text: method },
			...skipped.slice(0, MOST_ROWS).map((text) => ({ kind: "text" as const, tone: "warning" as const, text })),
		],
	};
}

function placeOf(where: string, { cwd, sessionManager }: ExtensionContext): string {
	if (where && where !== "all") return resolveToolPath(where.replace(/^@/, "").replace(/^(["'])(.*)\1$/, "$2"), cwd);
	const own = sessionManager.getSessionDir();
	const all = join(getAgentDir(), "sessions");
	// Sessions kept in a folder of the user's choice are not sorted by project.
	return own && !(where === "all" && dirname(own) === all) ? own : all;
}

/** Replays this project's sessions, all sessions, or those at a path. It changes no file and calls no model. */
export async function showSavings(host: Host, ctx: ExtensionContext, where: string, policy: Policy): Promise<void> {
	const place = placeOf(where, ctx);
	const paths = await sessionFiles(place);
	const outcomes: Outcome[] = [];
	const skipped: string[] = [];
	for (const [index, path] of paths.entries()) {
		await showWidget(host, "sieve", { title: `Sieve is replaying session ${index + 1} of ${paths.length}…` });
		try {
			const { title, cwd, branch } = await readRecording(path);
			const bare = await replay(branch, cwd, policy, "bare");
			if (bare.requests > 0) outcomes.push({ title, bare, sieve: await replay(branch, cwd, policy, "sieve") });
		} catch (error) {
			skipped.push(`Skipped ${basename(path)}: ${messageOf(error)}.`);
		}
	}
	await showWidget(host, "sieve", undefined);
	if (outcomes.length > 0) return report(host, savingsReport(outcomes, skipped, policy));
	throw new Error(skipped[0] ?? `There is no session in ${place}. Use /sieve savings all, or name a file or folder.`);
}
