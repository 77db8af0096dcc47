import type { Health } from "../shared/contract/core.ts";
import { count, messageOf } from "../shared/text.ts";
import type { ListItem, Report } from "../shared/ui/views.ts";
import { type Member, manifest } from "./roster.ts";

async function examine({ description }: Member): Promise<Health[]> {
	try {
		return (await description?.health?.()) ?? [];
	} catch (error) {
		return [{ state: "failed", text: messageOf(error), fix: "Try /reload. If it stays, reinstall Pylon." }];
	}
}

/** One line for each capability's good news, then each problem with its fix. */
export async function doctor(members: Member[]): Promise<Report> {
	const rows: string[][] = [];
	const problems: ListItem[] = [];
	const findings = await Promise.all(members.map(examine));
	for (const [index, { title }] of members.entries()) {
		const fine: string[] = [];
		for (const health of findings[index] ?? []) {
			if (health.state === "ok") fine.push(health.text);
			else problems.push({ mark: health.state, text: `${title}: ${health.text}`, detail: `Fix: ${health.fix}` });
		}
		if (fine.length) rows.push([title, fine.join(" · ")]);
	}
	return {
		title: `Pylon ${manifest().version}`,
		subtitle: problems.length ? count(problems.length, "problem") : "no problems",
		blocks: [
			{ kind: "table", columns: [{ title: "" }, { title: "" }], rows },
			{ kind: "list", items: problems },
		],
	};
}
