// Two ways to use a Pi that has the probe loaded.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../harness/model.ts";
import { startTerminal } from "../harness/terminal.ts";
import { startFamily } from "../shared/children/family.ts";
import { time } from "./measure.ts";

export const PROBE = join(import.meta.dirname, "probe.ts");

export const lines = (length, line) => Array.from({ length }, (_, index) => `${line(index)}\n`).join("");

/** How long `action` takes, and the longest that Pi's event loop stands still meanwhile. */
export async function observe(pi, action) {
	await pi.probe();
	return { ms: await time(action), stallMs: await pi.probe() };
}

/** Over RPC, where the end of a command is known exactly. */
export async function overRpc(world, args) {
	const pi = await startFamily({ world, args });
	const accept = ({ options }) => {
		pi.reply(accept);
		return options?.find((option) => /^(Files|Connect|Allow|Trust|Redo|Run it)/.test(option));
	};
	pi.reply(accept);
	return {
		run: pi.run,
		async call(tool, input) {
			const { isError, text } = await pi.call(tool, input);
			if (isError) throw new Error(`${tool}: ${text}`);
		},
		probe: async () => Number(/"stallMs":([\d.]+)/.exec(await pi.command("/probe"))[1]),
		stop: pi.stop,
	};
}

/** In a terminal, where Focus draws too. A card gets its first choice, and a picker is dismissed. */
export async function inTerminal(world) {
	const terminal = await startTerminal({ world });
	let serial = 0;
	async function run(text, ...steps) {
		const last = `Done ${++serial}.`;
		await terminal.submit(text, ...steps, { text: last });
		for (let tries = 0; tries < 200; tries++) {
			const before = terminal.screen();
			await sleep(300);
			if (terminal.screen() !== before || /indexing \d/.test(before)) continue;
			if (/\besc \w+/.test(before)) terminal.press(/\besc close/.test(before) ? "Escape" : "Enter");
			else if (text.startsWith("/") || before.includes(last)) return;
		}
		throw new Error(`${text} did not end:\n${terminal.screen()}`);
	}
	return {
		run,
		call: (tool, input) => run(`Use ${tool}.`, call(tool, input)),
		async probe() {
			await terminal.submit(`/probe ${++serial}`);
			const answer = new RegExp(`"probe":"${serial}","stallMs":([\\d.]+)`);
			return Number(answer.exec(await terminal.see(answer))[1]);
		},
		stop: () => terminal.submit("/quit"),
	};
}
