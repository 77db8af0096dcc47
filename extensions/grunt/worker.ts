// One worker, from its task to its result.
import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import type { Child } from "../shared/children/child.ts";
import type { Converse } from "../shared/children/children.ts";
import { CHANGERS } from "../shared/children/tools.ts";
import type { Outcome } from "../shared/contract/children.ts";
import { canonical, isWithin } from "../shared/paths.ts";
import { READERS } from "../shared/read-only-tools.ts";
import { messageOf, shorten } from "../shared/text.ts";
import { openTree } from "../shared/tree/open.ts";
import type { Store } from "../shared/tree/store.ts";
import { inverse, writeChanges } from "../shared/tree/write.ts";
import { environmentFor, findDependencies } from "./dependencies.ts";
import type { Foreman } from "./foreman.ts";
import { Inspection } from "./inspection.ts";
import { runSetUp } from "./set-up.ts";
import { measureWork, type Work, workBetween } from "./work.ts";
import { Worktree } from "./worktree.ts";

const INSTRUCTIONS = `You implement one slice of work for another agent. Nobody can answer questions.
Read before you change, follow the project's conventions, and change only what the task needs. Do not commit.
The project's checks run when you report, and you will hear of failures. Never weaken a check to pass it.
End with a report of under 200 words: what you changed, what you assumed, and what is not done.`;
const IN_WORKTREE = `You work in a copy of the project: use paths relative to your folder, even where the task names another.
Its installed dependencies are read-only. Files that Git ignores are not carried back.`;

export interface Job {
	foreman: Foreman;
	child: Child;
	converse: Converse;
	task: string;
	checks?: string[];
}

const tools = [...READERS, ...CHANGERS];

interface Fate {
	/** What became of the work, in a few words, and what more the parent must know of that. */
	headline: string;
	advice?: string;
	isError: boolean;
}

const UNCHANGED: Fate = { headline: "Nothing was changed", isError: false };

async function present(
	{ child }: Job,
	outcome: Outcome,
	store: Store,
	work: Work | undefined,
	fate: Fate,
	...notes: string[]
) {
	const { total, files } = work?.changes.length ? await measureWork(store, work) : { total: "", files: [] };
	const result = child.result(
		outcome,
		`\n${fate.headline}.${total && ` ${total}:`}`,
		...files,
		...notes,
		fate.advice ?? "",
	);
	const summary = [fate.headline.toLowerCase(), total, result.details.summary].filter(Boolean).join(" · ");
	return { ...result, details: { summary }, isError: result.isError || fate.isError };
}

export async function workDirectly(job: Job) {
	const { foreman, child, converse, task, checks: names } = job;
	const { bus } = foreman.host;
	const tree = await openTree(foreman.host);
	await bus.ask("timeline.checkpoint", `before ${child.name}`);
	const { hash: base } = await tree.snapshot();
	async function work() {
		const { hash } = await tree.snapshot();
		return base && hash ? workBetween(tree.store, base, hash) : undefined;
	}
	const inspection = new Inspection(bus, child, { root: tree.root, place: { asker: child.name }, names, work });
	const outcome = await converse({ instructions: INSTRUCTIONS, prompt: task, tools, review: inspection.review });
	const done = await work();
	const fate = done?.changes.length === 0 ? UNCHANGED : { headline: "Changed in place", isError: inspection.hasFailed };
	return present(job, outcome, tree.store, done, fate, inspection.text);
}

/** Merges the work, or says why not. */
async function tryToMerge({ foreman, child }: Job, outcome: Outcome, work: Work, inspection: Inspection) {
	if (outcome.state !== "done") return `the worker ${shorten(outcome.why, 100)}`;
	if (inspection.hasFailed) return "the checks failed";
	child.step = "merging";
	try {
		const conflicts = await foreman.integrate(work.changes, `${child.name}'s changes`, { signal: child.signal });
		return conflicts.length > 0 ? `it conflicts with changes to ${shorten(conflicts.join(", "), 400)}` : undefined;
	} catch (error) {
		return messageOf(error).replace(/\.$/, "");
	}
}

async function mergeOrKeep(
	job: Job,
	worktree: Worktree,
	outcome: Outcome,
	work: Work,
	inspection: Inspection,
): Promise<Fate> {
	const why = await tryToMerge(job, outcome, work, inspection);
	if (!why) return { headline: "Merged into the working tree", isError: false };
	const diffFile = await worktree.keep(work, why);
	if (job.child.ending?.state === "done") job.child.ending = { state: "failed", why: `not merged: ${why}` };
	const advice = `Not merged: ${why}. The working tree is unchanged. The user can run /grunt patches apply ${worktree.id}; the diff is ${diffFile}`;
	return { headline: "Kept in /grunt patches", advice, isError: true };
}

async function settle(job: Job, worktree: Worktree, outcome: Outcome, inspection: Inspection) {
	const work = worktree.isOpen ? await worktree.work() : undefined;
	const fate = work?.changes.length ? await mergeOrKeep(job, worktree, outcome, work, inspection) : UNCHANGED;
	const unstored = work?.unstored ?? [];
	const aside =
		unstored.length > 0
			? `Secret or very large, so moved to ${worktree.setAside(unstored)} instead: ${shorten(unstored.join(", "), 400)}`
			: "";
	return present(job, outcome, worktree.store, work, fate, aside, inspection.text);
}

export async function workInIsolation(job: Job, setUpCommand: string | undefined) {
	const { foreman, child, converse, task, checks: names } = job;
	const { host } = foreman;
	const { signal } = child;
	const tree = await openTree(host);
	const [snapshot, dependencies] = await Promise.all([tree.snapshot(), findDependencies(tree.root, signal)]);
	if (snapshot.declined !== undefined) throw new Error(`Grunt cannot copy this folder, because ${snapshot.declined}.`);
	const links = [...new Set([...dependencies, ...snapshot.skipped.map(({ path }) => path)])];
	const worktree = await Worktree.create(tree.root, snapshot.hash, child.task);
	const { folder: root, store } = worktree;
	const cwd = join(root, relative(tree.root, canonical(host.ctx.cwd)));
	mkdirSync(cwd, { recursive: true });
	// Pi's own folder, and the worktree with it, can lie inside the project.
	const readOnly = [...(isWithin(root, tree.root) ? [] : [tree.root]), ...links.map((path) => join(tree.root, path))];
	const place = { asker: child.name, root, confined: true, readOnly };
	const env = environmentFor(tree.root, root, dependencies);
	const setUp = (command: string) => () => {
		child.step = `set-up: ${command}`;
		return runSetUp(host, { ...place, command, cwd: root, signal }, env);
	};
	const ready = worktree
		.fill(links, setUpCommand ? setUp(setUpCommand) : undefined)
		.catch((error) => child.stop("failed", `could not start: ${messageOf(error)}`));

	const inspection = new Inspection(host.bus, child, {
		root,
		place,
		env,
		names,
		work: () => ready.then(() => worktree.work()),
		/** What the checks add, such as reports, is not the worker's. */
		async tidy(before) {
			const { changes } = await workBetween(store, before, (await worktree.work()).tree);
			await writeChanges(store, root, inverse(changes.filter((change) => !change.before)));
		},
	});
	// The files are written while the model thinks. A set-up can fail, so no tokens are spent before it has run.
	if (setUpCommand) await ready;
	const instructions = `${INSTRUCTIONS}\n${IN_WORKTREE}`;
	const outcome = await converse({
		instructions,
		prompt: task,
		tools,
		cwd,
		place,
		env,
		ready,
		review: inspection.review,
	});
	await ready;
	const result = await settle(job, worktree, outcome, inspection).catch((error) => {
		throw new Error(`${child.name}'s work could not be collected, and stays in ${root}: ${messageOf(error)}`);
	});
	await foreman.discard(worktree);
	return result;
}
