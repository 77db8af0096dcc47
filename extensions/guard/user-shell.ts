// The user's own `!` commands: the destructive questions only, no sandbox, and output masked before Pi records it.
import {
	type BashOperations,
	createLocalBashOperations,
	type UserBashEvent,
	type UserBashEventResult,
} from "@earendil-works/pi-coding-agent";
import stripAnsi from "strip-ansi";
import { shellPathOf } from "../shared/programs.ts";
import { CATEGORIES } from "./findings.ts";
import type { Guard } from "./guard.ts";
import { lineMasker } from "./secrets/streams.ts";
import { commandAct, pathsNamed } from "./shell.ts";

export async function userShell(guard: Guard, { command, cwd }: UserBashEvent): Promise<UserBashEventResult> {
	const situation = await guard.situation({ asker: "Guard" }, cwd);
	const { reading, findings } = await commandAct(guard, command, situation);
	const destructive = findings.filter(({ category }) => CATEGORIES[category].destructive);
	const outcome = await guard.gate.decide({ text: command, findings: destructive, byUser: true }, situation);
	if (!outcome.allowed) {
		return { result: { output: outcome.reason, exitCode: undefined, cancelled: true, truncated: false } };
	}
	const local = createLocalBashOperations({ shellPath: shellPathOf(guard.host.pi) });
	const exec: BashOperations["exec"] = async (text, folder, options) => {
		const mask = guard.secrets.maskerFor(pathsNamed(reading));
		// Pi strips colours too, which would join the halves of a highlighted secret.
		const masker = lineMasker((lines) => mask(stripAnsi(lines)));
		const decoder = new TextDecoder();
		const pass = (masked: string) => masked && options.onData(Buffer.from(masked));
		try {
			const onData = (data: Buffer) => pass(masker.write(decoder.decode(data, { stream: true })));
			return await local.exec(text, folder, { ...options, onData });
		} finally {
			pass(masker.end());
		}
	};
	return { operations: { exec } };
}
