// From findings to a decision: the user's settings, then their approvals, then the card.

import { aborted } from "node:util";
import { type Host, load } from "../shared/capability.ts";
import type { Asker, Refusal } from "../shared/contract/guard.ts";
import { repositoryKey } from "../shared/repository-key.ts";
import { oneLine, shorten } from "../shared/text.ts";
import { confirm } from "../shared/ui/ask.ts";
import type { Block, Choice } from "../shared/ui/views.ts";
import { isUnknown, spell, unmarked } from "./commands/call.ts";
import { CATEGORIES, type Finding, type Policy } from "./findings.ts";
import { type Place, shortPath } from "./paths/place.ts";
import { type GuardSettings, policyOf } from "./settings.ts";

/** Who acts, where, and under which settings. */
export interface Situation extends Pick<Asker, "asker" | "confined"> {
	place: Place;
	settings: GuardSettings;
	signal?: AbortSignal;
}

export interface Act {
	/** The command, or the tool and its paths. */
	text: string;
	findings: Finding[];
	/** The exact thing, for the card. Default: `text`. */
	show?(): Block[];
	/** It changes something, so review mode asks about it. */
	reviewed?: boolean;
	/** The user typed it. */
	byUser?: boolean;
	/** There is a sandbox for it to leave. */
	canLeave?: boolean;
	/** It has happened already, so there is only keeping or undoing it. */
	done?: boolean;
}

export interface Verdict {
	policy: Policy;
	/** What still stands against the act, or was let through by a setting or an approval. */
	findings: Finding[];
	/** The findings that `policy` comes from. */
	deciding: Finding[];
}

export type Outcome = { allowed: true; findings: Finding[]; asked: boolean } | Refusal;

export interface Decision {
	outcome: "allowed" | "approved" | "denied" | "blocked";
	asker: string;
	text: string;
	rule: string;
}

const MAX_SHOWN = 8;
const MAX_DECISIONS = 10;
const MAX_SCOPES = 40;

function sentence({ does, names = [] }: Finding): string {
	const more = names.length > MAX_SHOWN ? ` and ${names.length - MAX_SHOWN} more` : "";
	return `It ${does}${names.length ? `: ${names.slice(0, MAX_SHOWN).join(", ")}${more}` : ""}.`;
}

export const sentences = (findings: Finding[]): string[] => [...new Set(findings.map(sentence))].slice(0, MAX_SHOWN);

/** What an approval covers. */
interface Scope {
	parts: string[];
	label: string;
}

/** A call with unknown parts or an input is told apart by its whole command. */
function scopeOf({ subject, call, rule }: Finding, act: Act, place: Place): Scope {
	if (subject && !isUnknown(subject)) {
		return { parts: [rule, subject], label: `${rule.replaceAll("-", " ")} ${shortPath(unmarked(subject), place)}` };
	}
	if (!call || call.remote || call.input.text || call.input.file || [call.cwd, ...call.args].some(isUnknown)) {
		return { parts: [rule, place.cwd, act.text], label: act.text };
	}
	return { parts: [rule, call.cwd, ...call.env, call.path, ...call.args], label: spell(call) };
}

/** One scope for each finding or, for very many, one for them all: the whole act. */
function scopesOf(findings: Finding[], act: Act, place: Place): Scope[] {
	if (findings.length <= MAX_SCOPES) return findings.map((found) => scopeOf(found, act, place));
	return [{ parts: [...new Set(findings.map(({ rule }) => rule)), place.cwd, act.text], label: act.text }];
}

export class Gate {
	/** The newest last. */
	readonly decisions: Decision[] = [];
	/** The cards that await an answer, by what an approval on them would cover. */
	private readonly cards = new Map<string, Promise<unknown>>();
	private readonly host: Host;
	private readonly project: string;
	private readonly mask: (text: string) => string;

	constructor(host: Host, project: string, mask: (text: string) => string) {
		this.host = host;
		this.project = project;
		this.mask = mask;
	}

	private get session(): string {
		return this.host.ctx.sessionManager.getSessionId();
	}

	/** What would happen to an act, with no question asked. */
	async verdict(act: Act, { place, settings, confined }: Situation): Promise<Verdict> {
		if (act.findings.length === 0) return { policy: "allow", findings: [], deciding: [] };
		const policy = ({ category }: Finding): Policy => {
			if (confined && /^(outsideWrite|symlink|unsandboxed)$/.test(category)) return "block";
			const set = policyOf(category, settings);
			return act.byUser && set === "block" ? "ask" : set;
		};
		const holds = (paths: string[]) => this.host.bus.ask("timeline.holds", paths);
		const findings = act.findings.some(({ unless }) => unless)
			? await (await load(() => import("./excuses.ts"))).unexcused(act.findings, place, holds)
			: act.findings;
		const blocked = findings.filter((found) => policy(found) === "block");
		if (blocked.length) return { policy: "block", findings, deciding: blocked };
		let open = findings.filter((found) => policy(found) === "ask");
		if (open.length && !act.done) {
			const { approvalKey, approvalsFor } = await load(() => import("./approvals.ts"));
			const approved = new Set(approvalsFor(this.project, this.session).map(({ key }) => key));
			const isApproved = scopesOf(open, act, place).map(({ parts }) => approved.has(approvalKey(parts)));
			open = isApproved.every(Boolean) ? [] : open.filter((_, index) => !isApproved[index]);
		}
		return { policy: open.length ? "ask" : "allow", findings, deciding: open };
	}

	async decide(act: Act, situation: Situation): Promise<Outcome> {
		const { policy, findings, deciding } = await this.verdict(act, situation);
		const record = (outcome: Decision["outcome"]) => {
			const rule = (deciding[0] ?? findings[0])?.rule ?? "review";
			this.decisions.push({ outcome, asker: situation.asker, text: this.brief(act.text), rule });
			this.decisions.splice(0, this.decisions.length - MAX_DECISIONS);
		};
		const why = sentences(deciding).join(" ");
		if (policy === "block") {
			record("blocked");
			return {
				allowed: false,
				reason: this.mask(`Guard blocked this. ${why} Do not try another way to the same end.`),
			};
		}
		if (policy === "allow" && !(act.reviewed && situation.settings["guard.mode"] === "review")) {
			if (findings.length) record("allowed");
			return { allowed: true, findings, asked: false };
		}
		// Of like calls made together, the first one's answer may settle the others.
		const scope = JSON.stringify(scopesOf(deciding, act, situation.place).map(({ parts }) => parts));
		const { signal } = situation;
		const earlier = deciding.length > 0 && !signal?.aborted && this.cards.get(scope);
		if (earlier) {
			await Promise.race([Promise.allSettled([earlier]), ...(signal ? [aborted(signal, earlier)] : [])]);
			return this.decide(act, situation);
		}
		const card = this.askUser(act, situation, findings, deciding).finally(() => this.cards.delete(scope));
		this.cards.set(scope, card);
		const refusal = await card;
		record(refusal ? "denied" : "approved");
		if (!refusal) return { allowed: true, findings, asked: true };
		const advice = refusal.includes("said:")
			? ""
			: "Do not work around this: go on without it, or tell the user what you need.";
		const reason = ["Guard stopped this.", why, refusal, act.byUser ? "" : advice].filter(Boolean).join(" ");
		return { allowed: false, reason: this.mask(reason) };
	}

	private brief(text: string): string {
		return shorten(oneLine(this.mask(text.slice(0, 2000))), 100);
	}

	/** Returns the reason if the user refuses. */
	private async askUser(act: Act, situation: Situation, all: Finding[], open: Finding[]): Promise<string | undefined> {
		const { host } = this;
		const { place, asker, signal } = situation;
		if (host.ctx.hasUI && open.length && !act.done) {
			await host.bus.ask("timeline.checkpoint", `before ${this.brief(act.text)}`);
		}
		const scopes = scopesOf(open, act, place);
		const covered = this.brief([...new Set(scopes.map(({ label }) => label))].join(", "));
		const isAddress = open.length > 0 && open.every(({ category }) => category === "address");
		const standing: Choice[] = isAddress
			? [{ id: "always", label: "Always for this site", detail: open[0]?.subject }]
			: [
					{ id: "session", label: "Allow for this session", detail: `only ${covered}` },
					{ id: "project", label: "Allow in this project", detail: `only ${covered}` },
				];
		const leaves = act.canLeave && all.some(({ category }) => CATEGORIES[category].outside);
		const body: Block[] = [
			...(act.show?.() ?? [{ kind: "code", text: act.text }]),
			...(open.length ? [{ kind: "text", text: sentences(open).join("\n") } as const] : []),
			...(leaves ? [{ kind: "text", text: "It will run outside the sandbox.", tone: "warning" } as const] : []),
		];
		const title = act.done ? "Keep this change?" : open.length ? "Allow this?" : "Review";
		const once = { id: "once", label: act.done ? "Keep it" : "Allow once" };
		const decision = await confirm(
			host,
			{
				asker,
				title,
				body,
				choices: open.length && !act.done && !act.byUser ? [once, ...standing] : [once],
				dangerous: open.some(({ category }) => CATEGORIES[category].dangerous),
				guidance: !act.byUser,
			},
			signal,
		);
		if (!decision.allowed) return decision.reason;
		if (decision.choice === "once") return undefined;
		const { approvalKey, changeStore } = await load(() => import("./approvals.ts"));
		const project = decision.choice === "always" ? undefined : repositoryKey(this.project);
		const session = decision.choice === "session" ? this.session : undefined;
		const labels = new Map(scopes.map(({ parts, label }) => [approvalKey(parts), this.brief(label)]));
		const added = [...labels].map(([key, label]) => ({ key, label, project, session, at: Date.now() }));
		await changeStore(({ approvals }) => ({ approvals: [...approvals, ...added] }));
		return undefined;
	}
}
