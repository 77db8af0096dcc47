// Real Pi in a real terminal: a tmux server of its own.
import { execFileSync, spawnSync } from "node:child_process";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { makeWorld, PI } from "./home.ts";
import { scratch, stopLater, writeFiles } from "./scratch.ts";

const CONFIG = "set -g status off\nset -g extended-keys on\nset -s escape-time 0\nset -g remain-on-exit on\n";

/** Takes the options of `startPi`, and the terminal's size. `program` runs something other than Pi. */
export async function startTerminal({ world: given, args = [], columns = 100, rows = 40, program, ...options } = {}) {
	const world = given ?? (await makeWorld(options));
	const folder = writeFiles(scratch("tmux"), { config: CONFIG });
	const server = ["-u", "-S", join(folder, "socket"), "-f", join(folder, "config")];
	const env = { ...world.env, COLORTERM: "truecolor" };
	const tmux = (...words) => execFileSync("tmux", [...server, ...words], { env, encoding: "utf8" });
	const command = program ?? [process.execPath, PI, ...args];
	// Without TMUX, Pi treats it as the plain terminal that it stands for.
	tmux("new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, "-c", world.cwd, "env", "-u", "TMUX", ...command);
	stopLater(() => spawnSync("tmux", [...server, "kill-server"]));

	const screen = () => tmux("capture-pane", "-p");
	const shows = (expected, text) => (typeof expected === "string" ? text.includes(expected) : expected.test(text));

	async function until(test, wanted) {
		for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(30)) {
			const text = screen();
			if (test(text)) return text;
		}
		throw new Error(`Expected the screen ${wanted}, but it shows:\n${screen()}`);
	}

	const terminal = {
		...world,
		world,
		tmux,
		screen,
		colouredScreen: () => tmux("capture-pane", "-p", "-e", "-N"),
		/** Waits for a string or a pattern, and returns the screen. */
		see: (expected) => until((text) => shows(expected, text), `to show ${expected}`),
		gone: (expected) => until((text) => !shows(expected, text), `not to show ${expected}`),
		/** Waits until a dialog that shows `expected` takes keys, which is when it lists them. */
		dialog: (expected) => until((text) => shows(expected, text) && /\besc \w+/.test(text), `to ask ${expected}`),
		/** Keys by tmux's names: "Enter", "Down", "Escape", "C-o". */
		press: (...keys) => void tmux("send-keys", ...keys),
		type: (text) => void tmux("send-keys", "-l", "--", text),
		resize: (width, height) => void tmux("resize-window", "-x", `${width}`, "-y", `${height}`),
		/** Submits a prompt or a slash command, with the model's steps. It does not wait for the outcome. */
		async submit(text, ...steps) {
			world.script(...steps);
			// Pasted, so that no completion list opens and takes the Enter.
			terminal.type(`\x1b[200~${text}\x1b[201~`);
			terminal.press("Enter");
		},
	};
	// Pi titles the terminal once its extensions have started. Until then it refuses input.
	const hasStarted = () => tmux("display", "-p", "#{pane_title}").includes(basename(world.cwd));
	if (!program) await until(hasStarted, "of a Pi that has started");
	if (!program) await terminal.see(/─{10}[\s\S]*\bmain\b[\s\S]*%/);
	return terminal;
}
