import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { only } from "../harness/home.ts";
import { startPi } from "../harness/rpc.ts";

/** Pi with StateQL. `ok` and `fails` call the tool, say yes to its card, and return the text. */
export async function startStateql(options = {}) {
	const pi = await startPi({ packages: [only("stateql")], ...options, piSettings: { defaultTools: ["stateql"] } });
	let answers = [];
	const yes = ({ options: offered }) => offered.find((option) => !/^(Deny|Cancel)/.test(option));
	const answer = (request) => {
		pi.reply(answer);
		const planned = answers.length ? answers.shift() : request.options && yes;
		return typeof planned === "function" ? planned(request) : planned;
	};
	pi.reply(answer);
	const outcome = (isError) => async (command, input) => {
		const result = await pi.call("stateql", { command, ...(typeof input === "string" ? { sql: input } : input) });
		expect(result.isError, `${command} ${JSON.stringify(input)}: ${result.text}`).toBe(isError);
		return result.text;
	};
	return {
		...pi,
		ok: outcome(false),
		fails: outcome(true),
		/** Answers for the next dialogs, in place of yes. */
		answer(...next) {
			answers = next;
		},
		card: () => pi.dialogs.at(-1).title,
	};
}

/** Every byte in a folder. */
export const contentsOf = (folder) =>
	readdirSync(folder, { recursive: true, withFileTypes: true })
		.filter((entry) => entry.isFile())
		.map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"))
		.join("\n");
