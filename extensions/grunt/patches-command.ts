import { readFileSync } from "node:fs";
import type { Host } from "../shared/capability.ts";
import { count, formatAge, shorten } from "../shared/text.ts";
import { confirm } from "../shared/ui/ask.ts";
import { report } from "../shared/ui/show.ts";
import type { Block } from "../shared/ui/views.ts";
import type { Foreman } from "./foreman.ts";
import { dropPatch, type Kept, listPatches, unpackPatch } from "./patches.ts";

const VERBS = ["show", "apply", "drop"] as const;
const LONGEST_DIFF = 30_000;

export const suggestions = (host: Host): string[] =>
	listPatches(host.ctx.cwd).flatMap(({ id }) => VERBS.map((verb) => `${verb} ${id}`));

const pathList = (paths: string[]): Block => ({ kind: "list", items: paths.slice(0, 20).map((text) => ({ text })) });

function list(host: Host, patches: Kept[]) {
	if (patches.length === 0) return report(host, { title: "No work is kept for this project." });
	const items = patches.map(({ id, at, changes, why, task }) => ({
		label: id,
		text: shorten(task, 70),
		detail: `${count(changes.length, "file")} · ${formatAge(at)} · ${why}`,
	}));
	const hint: Block = { kind: "text", tone: "muted", text: "/grunt patches show, apply and drop take an id." };
	return report(host, { title: "Kept work", blocks: [{ kind: "list", items }, hint] });
}

async function show(host: Host, _foreman: Foreman, { id, task, diffFile }: Kept) {
	const mask = (await host.bus.ask("guard.masker")) ?? String;
	const diff = readFileSync(diffFile, "utf8").replace(
		/^GIT binary patch\n[\s\S]*?(?=^diff --git |$(?![\s\S]))/gm,
		"Binary file\n",
	);
	const shown = diff.length > LONGEST_DIFF ? diff.slice(0, diff.lastIndexOf("\n", LONGEST_DIFF)) : diff;
	const blocks: Block[] = [
		{ kind: "diff", text: mask(shown).trimEnd() },
		{ kind: "text", tone: "muted", text: `${shown === diff ? "Also" : "The rest is"} in ${diffFile}` },
	];
	await report(host, { title: `Patch ${id}`, subtitle: shorten(task, 70), blocks });
}

async function apply(host: Host, foreman: Foreman, patch: Kept) {
	const store = await foreman.store();
	await unpackPatch(store, patch);
	const label = `patch ${patch.id}`;
	const conflicts = await foreman.integrate(patch.changes, label);
	if (conflicts.length === 0) {
		dropPatch(patch);
		return report(host, { title: `Applied ${label}: ${count(patch.changes.length, "file")}.`, tone: "success" });
	}
	const title = `Patch ${patch.id} conflicts with your files`;
	const choices = [
		{ id: "mark", label: "Apply with conflict markers", detail: "a file that cannot take them stays as it is" },
	];
	if (!(await confirm(host, { asker: "Grunt", title, body: [pathList(conflicts)], choices })).allowed) {
		return report(host, { title: `${title}. Nothing was changed.`, tone: "warning", blocks: [pathList(conflicts)] });
	}
	const open = await foreman.integrate(patch.changes, label, { marksConflicts: true });
	const subtitle = "it is kept until you drop it";
	await report(host, { title: `Applied ${label}. Resolve these`, subtitle, tone: "warning", blocks: [pathList(open)] });
}

async function drop(host: Host, _foreman: Foreman, patch: Kept) {
	const body = [pathList(patch.changes.map(({ path }) => path))];
	const card = {
		asker: "Grunt",
		title: `Drop patch ${patch.id}?`,
		body,
		dangerous: true,
		choices: [{ id: "drop", label: "Drop it" }],
	};
	if (host.ctx.hasUI && !(await confirm(host, card)).allowed) return;
	dropPatch(patch);
	await report(host, { title: `Dropped patch ${patch.id}.` });
}

export async function runPatches(host: Host, foreman: Foreman, typed: string): Promise<void> {
	await foreman.recover();
	const patches = listPatches(host.ctx.cwd);
	const [word, id, ...rest] = typed.toLowerCase().split(/\s+/);
	if (!word || word === "list") return list(host, patches);
	const verb = VERBS.find((known) => known === word);
	if (!verb || !id || rest.length > 0) throw new Error("Usage: /grunt patches [show|apply|drop <id>]");
	const patch = patches.find((kept) => kept.id === id);
	if (!patch) throw new Error(`There is no patch "${id}". /grunt patches lists them.`);
	await { show, apply, drop }[verb](host, foreman, patch);
}
