import type { Host } from "../shared/capability.ts";
import type { Health } from "../shared/contract/core.ts";
import { count } from "../shared/text.ts";
import { trackLibrary } from "./memory/library.ts";
import { examineRoles } from "./models.ts";

export async function continuityHealth(host: Host): Promise<Health[]> {
	const { notes, problems } = trackLibrary(host.ctx.cwd)();
	const models = (await examineRoles(host)).flatMap(({ role, name, problem }): Health[] => {
		if (problem) return [{ state: "failed", text: problem, fix: `/continuity ${role} picks another ${role}.` }];
		return name ? [{ state: "ok", text: `${role} ${name}` }] : [];
	});
	return [
		{ state: "ok", text: count(notes.length, "note") },
		...models,
		...problems.slice(0, 3).map((text): Health => ({ state: "warning", text, fix: "Correct or delete that file." })),
	];
}
