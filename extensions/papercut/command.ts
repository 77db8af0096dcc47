import { existsSync } from "node:fs";
import type { Host } from "../shared/capability.ts";
import type { Action, Command } from "../shared/commands.ts";
import type { Health } from "../shared/contract/core.ts";
import { refuseSecrets } from "../shared/refusals.ts";
import { count, messageOf } from "../shared/text.ts";
import { ask } from "../shared/ui/ask.ts";
import { report } from "../shared/ui/show.ts";
import type { Block, Choice } from "../shared/ui/views.ts";
import { backlogPath, openBacklog, type Papercut, STATUSES, type Status } from "./backlog.ts";

const facts = ({ status, count: times, lastSeen }: Papercut) =>
	`${status} · ${count(times, "time")} · ${lastSeen.slice(0, 10)}`;

const blocksOf = (papercut: Papercut): Block[] => [
	{ kind: "text", text: papercut.text },
	{ kind: "text", tone: "muted", text: [facts(papercut), papercut.note].filter(Boolean).join("\n") },
];

const OPEN_CHOICES: Choice[] = [
	{ id: "fix", label: "Hand it to the agent to fix" },
	{ id: "resolved", label: "Mark it resolved", prompt: "How was it resolved?" },
	{ id: "dismissed", label: "Dismiss it" },
];

function handOver({ pi }: Host, { id, text }: Papercut) {
	pi.setActiveTools([...new Set([...pi.getActiveTools(), "papercut"])]);
	const request = `Fix papercut #${id}, then resolve it with the papercut tool. It was recorded as:\n\n> ${text}`;
	pi.sendUserMessage(request, { deliverAs: "followUp" });
}

async function browse(host: Host, status: Status | "all") {
	const backlog = openBacklog(host.ctx.cwd);
	const all = backlog.list(status);
	if (all.length === 0)
		return report(host, { title: `There are no ${status === "all" ? "" : `${status} `}papercuts.` });
	const items = all.map((papercut) => ({
		id: String(papercut.id),
		label: `#${papercut.id} ${papercut.text}`,
		detail: facts(papercut),
	}));
	if (!host.ctx.hasUI) {
		return report(host, {
			title: "Papercuts",
			blocks: [{ kind: "list", items: items.map(({ label, detail }) => ({ text: label, note: detail })) }],
		});
	}
	const find = (id: string | undefined) => all.find((papercut) => String(papercut.id) === id);
	const preview = async (id: string) => [find(id)].flatMap((papercut) => (papercut ? blocksOf(papercut) : []));
	const picked = find((await ask(host, { kind: "picker", title: "Papercuts", items, preview }))?.id);
	if (!picked) return;
	const choices = picked.status === "open" ? OPEN_CHOICES : [{ id: "open", label: "Reopen it" }];
	const reply = await ask(host, {
		kind: "card",
		asker: "Papercut",
		title: `#${picked.id}`,
		body: blocksOf(picked),
		choices,
	});
	if (reply?.id === "fix") return handOver(host, picked);
	if (!reply) return;
	await refuseSecrets(host.bus, reply.text ?? "");
	backlog.move([picked.id], reply.id as Status, reply.text);
	await report(host, { title: `Papercut #${picked.id} is ${reply.id}.` });
}

export function papercutsCommand(host: Host): Command {
	const action = (status: Status | "all"): Action => ({
		about: `Browse ${status} papercuts`,
		run: () => browse(host, status),
	});
	return {
		bare: action("open"),
		actions: Object.fromEntries([...STATUSES, "all" as const].map((status) => [status, action(status)])),
	};
}

export function backlogHealth({ ctx: { cwd } }: Host): Health[] {
	try {
		const open = existsSync(backlogPath(cwd)) ? openBacklog(cwd).list("open").length : 0;
		return [{ state: "ok", text: `${open} open` }];
	} catch (error) {
		return [{ state: "failed", text: messageOf(error), fix: "Restore that file from a backup, or move it away." }];
	}
}
