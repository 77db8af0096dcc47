// /guard
import type { Command } from "../shared/commands.ts";
import { resolveToolPath } from "../shared/file-changes.ts";
import { count } from "../shared/text.ts";
import { report } from "../shared/ui/show.ts";
import type { Block, Mark, Report } from "../shared/ui/views.ts";
import { type Approval, approvalsFor, changeStore } from "./approvals.ts";
import { sandboxHealth, trustText } from "./describe.ts";
import { CATEGORIES, type Category } from "./findings.ts";
import { type Decision, sentences } from "./gate.ts";
import type { Guard } from "./guard.ts";
import { entryAt, realPath } from "./paths/place.ts";
import { policyOf } from "./settings.ts";
import { commandAct } from "./shell.ts";
import type { Trust } from "./trust.ts";

const MARKS: Record<Decision["outcome"], Mark> = {
	allowed: "done",
	approved: "done",
	denied: "warning",
	blocked: "failed",
};
const VERDICTS = { allow: "Guard lets this run", ask: "Guard asks first", block: "Guard blocks this" };

const reach = ({ session, project }: Approval) => (session ? "this session" : project ? "this project" : "everywhere");
const inForce = ({ project, host }: Guard) => approvalsFor(project, host.ctx.sessionManager.getSessionId());

async function status(guard: Guard, trust: Trust): Promise<Report> {
	const settings = await guard.settings.get();
	const sandbox = await sandboxHealth(guard);
	const changed = (Object.keys(CATEGORIES) as Category[])
		.filter((category) => policyOf(category, settings) !== (CATEGORIES[category].policy ?? "ask"))
		.map((category) => `${category}: ${policyOf(category, settings)}`);
	const rows = [
		{ label: "Mode", value: settings["guard.mode"] },
		{ label: "Sandbox", value: sandbox.state === "ok" ? sandbox.text : `${sandbox.text}. ${sandbox.fix}` },
		{ label: "Also writable", value: settings["guard.writable"].join(", ") },
		{ label: "Changed rules", value: changed.join(", ") },
		{ label: "Folder", value: await trustText(trust) },
		{ label: "Approvals", value: String(inForce(guard).length) },
	];
	const items = guard.gate.decisions.map(({ outcome, asker, text, rule }) => ({
		text,
		mark: MARKS[outcome],
		note: [outcome, rule, ...(asker === "Guard" ? [] : [asker])].join(" · "),
	}));
	const recent: Block[] = [
		{ kind: "heading", text: "Recent decisions" },
		{ kind: "list", items },
	];
	return {
		title: "Guard",
		blocks: [{ kind: "fields", rows: rows.filter(({ value }) => value) }, ...(items.length ? recent : [])],
	};
}

async function explain(guard: Guard, command: string): Promise<Report> {
	const situation = await guard.situation({ asker: "Guard" }, guard.host.ctx.cwd);
	const { policy, findings } = await guard.gate.verdict(await commandAct(guard, command, situation), situation);
	const distinct = new Map(findings.map((found) => [found.does, found]));
	const items = [...distinct.values()].slice(0, 20).map((found) => {
		const setting = `guard.${found.category}: ${policyOf(found.category, situation.settings)}`;
		const note = found.category === "forbidden" ? found.rule : `${found.rule} · ${setting}`;
		return { text: sentences([found]).join(), note };
	});
	const reasons: Block = items.length ? { kind: "list", items } : { kind: "text", text: "No rule stands against it." };
	return { title: VERDICTS[policy], blocks: [{ kind: "code", text: command }, reasons] };
}

function approvals(guard: Guard): Report {
	const items = inForce(guard).map((one, index) => ({ label: `${index + 1}.`, text: one.label, note: reach(one) }));
	if (items.length === 0) return { title: "There are no standing approvals here." };
	return { title: "Approvals", subtitle: "/guard revoke <number|all>", blocks: [{ kind: "list", items }] };
}

async function revoke(guard: Guard, argument: string): Promise<string> {
	const listed = inForce(guard);
	const chosen = listed.filter((_, index) => argument.toLowerCase() === "all" || index + 1 === Number(argument));
	if (chosen.length === 0) throw new Error(`There is no approval "${argument}". /guard approvals lists them.`);
	const identity = ({ key, project, session }: Approval) => JSON.stringify([key, project, session]);
	const gone = new Set(chosen.map(identity));
	await changeStore((store) => ({ approvals: store.approvals.filter((one) => !gone.has(identity(one))) }));
	return `Revoked ${count(chosen.length, "approval")}.`;
}

async function toggleFolder({ settings, host }: Guard, typed: string): Promise<string> {
	const real = (path: string) => realPath(resolveToolPath(path, host.ctx.cwd));
	const folder = real(typed.replace(/^(["'])(.*)\1$/, "$2"));
	const before = (await settings.get())["guard.writable"];
	const others = before.filter((path) => real(path) !== folder);
	const adds = others.length === before.length;
	if (adds && entryAt(folder) !== "folder") throw new Error(`${folder} is not a folder.`);
	await settings.set("guard.writable", adds ? [...before, folder] : others);
	return adds
		? `The agent may now change ${folder}. The same command takes that back.`
		: `${folder} is read-only again.`;
}

export function guardCommand(guard: Guard, trust: Trust): Command {
	const { host, settings } = guard;
	const show = (view: Report | string) => report(host, typeof view === "string" ? { title: view } : view);
	const mode = (value: string, said: string) => async () => {
		await settings.set("guard.mode", value, "session");
		await show(said);
	};
	return {
		bare: { about: "Status and recent decisions", run: async () => show(await status(guard, trust)) },
		actions: {
			explain: {
				about: "The verdict on a command, and its rule",
				usage: "<command>",
				run: async (command) => show(await explain(guard, command)),
			},
			review: {
				about: "Make every change and command wait for approval",
				run: mode("review", "Every change and command now waits for your approval. /guard auto returns."),
			},
			auto: { about: "Ask only about what is risky", run: mode("auto", "Guard asks only about what is risky.") },
			approvals: { about: "List the standing approvals", run: () => show(approvals(guard)) },
			revoke: {
				about: "Take back an approval",
				usage: "<number|all>",
				run: async (argument) => show(await revoke(guard, argument)),
			},
			sandbox: {
				about: "Turn the sandbox on or off",
				choices: ["on", "off"],
				async run(choice) {
					await settings.set("guard.sandbox", choice === "on");
					const isOn = (await settings.get())["guard.sandbox"];
					const overridden = isOn === (choice === "on") ? "" : " A project or session setting overrides yours.";
					await show(`The sandbox is ${isOn ? "on" : "off"}.${overridden}`);
				},
			},
			writable: {
				about: "Let the agent change another folder, or no longer",
				usage: "<folder>",
				run: async (folder) => show(await toggleFolder(guard, folder)),
			},
		},
	};
}
