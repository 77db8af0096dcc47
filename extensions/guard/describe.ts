import type { Description, Health } from "../shared/contract/core.ts";
import { messageOf } from "../shared/text.ts";
import { report } from "../shared/ui/show.ts";
import { readStore } from "./approvals.ts";
import type { Guard } from "./guard.ts";
import { SETTINGS } from "./settings.ts";
import type { Trust } from "./trust.ts";

export async function sandboxHealth({ settings, sandbox }: Guard): Promise<Health> {
	if (!(await settings.get())["guard.sandbox"]) {
		return { state: "warning", text: "the sandbox is off", fix: "Run /guard sandbox on." };
	}
	const probed = await (await sandbox()).probe();
	return "problem" in probed
		? { state: "warning", text: `no sandbox: ${probed.problem}`, fix: probed.fix }
		: { state: "ok", text: `sandboxed by ${probed.name}` };
}

function approvalsHealth(): Health[] {
	try {
		readStore();
		return [];
	} catch (error) {
		return [{ state: "failed", text: messageOf(error), fix: "Until then, Guard refuses whatever needs an approval." }];
	}
}

export async function trustText(trust: Trust): Promise<string> {
	const { trusted, why } = await trust.standing();
	return `${trusted ? "trusted" : "not trusted"}: ${why}`;
}

export function describeGuard(guard: () => Promise<Guard>, trust: () => Promise<Trust>): Description {
	const decisions: Record<string, boolean | undefined> = { "": true, yes: true, no: false, forget: undefined };
	return {
		about: "Judges and contains commands, and masks secrets",
		settings: SETTINGS,
		health: async () => [await sandboxHealth(await guard()), ...approvalsHealth()],
		actions: {
			trust: {
				about: "Let Pylon run this folder's checks and set-up commands",
				usage: "[no|forget]",
				suggest: () => ["no", "forget"],
				async run(argument) {
					const word = argument.toLowerCase();
					if (!Object.hasOwn(decisions, word)) throw new Error("Usage: /pylon trust [no|forget]");
					const [{ host, project }, folder] = [await guard(), await trust()];
					await folder.save(decisions[word]);
					await report(host, { title: `${project} is ${await trustText(folder)}.` });
				},
			},
		},
	};
}
